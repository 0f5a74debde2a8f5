// The toolbar controls that many pages have, whose state is a parameter of the URL.
import { param, setParams } from '../state/route.js';
import { searchField, toggle } from './controls.js';

/** @param {string} label */
export const urlSearchField = (label) =>
  searchField({ label, value: param('q') ?? '', onInput: (q) => setParams({ q: q || null }, { replace: true }) });

export const showsOnlyProblems = () => param('problems') === 'true';

export const problemsToggle = () => toggle({
  label: 'Problems',
  icon: 'warning',
  title: 'Only warnings and errors',
  pressed: showsOnlyProblems(),
  onChange: (problems) => setParams({ problems }),
});
