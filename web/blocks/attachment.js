// A file on an event or a note: a picture, or a link that downloads it.
/** @import { Attachment } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { apiUrl } from '../lib/api.js';
import { formatName, plural } from '../lib/format.js';
import { icon } from './icon.js';

const IMAGE_TYPES = ['image/png', 'image/jpeg'];

/** @param {Attachment} attachment */
export function attachmentLink({ id, name, media_type, size }) {
  const url = apiUrl(`/attachments/${id}`);
  const isImage = IMAGE_TYPES.includes(media_type);
  return html`
    <a class="attachment" href=${url} target=${isImage ? '_blank' : nothing} ?download=${!isImage}
      title=${isImage ? 'Open at full size' : 'Download'}>
      ${isImage ? html`<img src=${url} alt="">` : icon('download')}
      <span class="link clip">${formatName(name)}</span><span class="faint">${plural(size, 'byte')}</span>
    </a>`;
}
