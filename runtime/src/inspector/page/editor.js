// The box that edits the plotted field. It asks about that field itself, whatever is selected.

const editBox = byId('new-value', HTMLTextAreaElement);

const editor = {
  /** @type {Target | null} */
  target: null,
  /** Whether the user has typed since the box was last filled. */
  isTyping: false,
};

/** @type {(text: string, isBad?: boolean) => void} */
function noteEdit(text, isBad = false) {
  byId('edit-note').className = isBad ? 'bad' : 'faint';
  setText(byId('edit-note'), text);
}

/** @param {string | null} obstacle Why the field cannot be edited, if it cannot. */
function offerEdit(obstacle) {
  if (obstacle !== null || editBox.disabled) noteEdit(obstacle ?? '');
  editBox.disabled = byId('set', HTMLButtonElement).disabled = obstacle !== null;
}

async function submitEdit() {
  try {
    await ask('edit', { target: editor.target, text: editBox.value });
    editor.isTyping = false;
    editBox.blur();
    noteEdit('set; the next tick records it');
  } catch (error) {
    noteEdit(reasonOf(error), true);
  }
  refresh();
}

poll(async () => {
  const { target } = editor;
  const answer = target && await ask('field', { target });
  if (!answer || target !== editor.target) return target ? 0 : 1000;
  offerEdit(answer.read_only);
  editor.isTyping &&= answer.read_only === null;
  const isInUse = editor.isTyping || (document.activeElement === editBox && editBox.value !== '');
  if (!isInUse) editBox.value = answer.text;
  return 200;
}, offerEdit);

painters.push(() => {
  byId('editor').hidden = view.target === null;
  if (isSame(view.target, editor.target)) return;
  Object.assign(editor, { target: view.target, isTyping: false });
  editBox.value = '';
  offerEdit('');
});

editBox.addEventListener('input', () => {
  editor.isTyping = true;
});
editBox.addEventListener('keydown', event => {
  if (event.key === 'Escape') editor.isTyping = false;
  // Shift+Enter begins a new line of a text.
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  submitEdit();
});
byId('editor').addEventListener('submit', event => {
  event.preventDefault();
  submitEdit();
});
