// Pause, step and time scale, for a game that supplies them.
/** @import { TimeControl, World } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, compact, separator, toggle } from '../blocks/controls.js';
import { openMenu } from '../blocks/menu.js';
import { post } from '../lib/api.js';
import { formatNumber } from '../lib/format.js';
import { attempt } from '../state/notices.js';
import { selectedWorlds } from '../state/selection.js';
import { canAct, worldName, worlds } from '../state/session.js';

const SCALES = [0.1, 0.25, 0.5, 1, 2, 4];

/**
 * @param {World} world
 * @param {TimeControl} control
 */
function controls(world, { paused, scale, pause_on_error, can_step, can_scale }) {
  /** @param {object} change */
  const send = (change) => attempt('Time control', post('/time', { world: world.id, ...change }));
  const step = () => send({ step: 1 });
  /** @param {MouseEvent} event */
  const chooseScale = (event) => openMenu(event, 'Time scale', SCALES.map((value) => (
    { label: `${value}×`, checked: Math.abs(value - scale) < 1e-6, run: () => send({ scale: value }) })));
  return html`
    ${separator()}
    <span class="game-time" role="group" aria-label="Time in ${worldName(world.id)}">
      ${toggle({
        label: paused ? 'Resume game' : 'Pause game',
        icon: paused ? 'play' : 'pause',
        pressed: paused,
        onChange: (on) => send({ paused: on }),
      })}
      ${can_step ? button({ label: 'Step', icon: 'next', title: 'Run one frame of the game', onClick: step }) : nothing}
      ${can_scale
        ? button({ label: `${formatNumber(scale, 3)}×`, title: 'Time scale', menu: true, onClick: chooseScale })
        : nothing}
      ${compact(toggle({
        label: 'Pause on error',
        icon: 'breakpoint',
        title: 'Pause the game on the next error',
        pressed: pause_on_error,
        onChange: (on) => send({ pause_on_error: on }),
      }))}
    </span>`;
}

/** Those of the first world that has any, with the selected ones first. */
export function gameTimeControls() {
  const world = [...selectedWorlds(), ...worlds.value].find(({ time_control }) => time_control);
  return canAct() && world?.time_control ? controls(world, world.time_control) : nothing;
}
