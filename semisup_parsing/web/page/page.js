// Users' text reaches the page only through `append` and `textContent`, and so never as markup.
const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((each) => [each.id, each]));
const PAUSE_BEFORE_CHECK = 150;
let state, timer, isBusy = false;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function call(path, step) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(step) };
  const response = await fetch(path, step && post).catch(() => {
    throw new Error("the server has stopped. Your earlier answers are in the file");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.json();
}

function show() {
  const { place, total, saved, labels, file, draft } = state;
  page.count.textContent = `${Math.min(place + 1, total)} of ${total}`;
  page.saved.textContent = `${saved} saved, ${place - saved} skipped; ${labels} in ${file}`;
  Object.assign(page.progress, { max: total, value: place });
  page.task.hidden = page.result.hidden = page.save.disabled = page.skip.disabled = !draft;
  page.done.hidden = Boolean(draft);
  page.undo.disabled = place === 0;
  document.activeElement.blur();
  if (!draft) return;

  page.utterance.replaceChildren(...draft.pieces.map((text, n) => (n % 2 ? element("mark", text) : text)));
  page.confidence.textContent =
    draft.confidence === null ? "" : `The first is right with a chance of ${Math.round(100 * draft.confidence)}%.`;
  page.programs.replaceChildren(...draft.programs.map((program, n) => {
    const button = element("button", element("kbd", n + 1), element("code", program));
    button.onclick = () => pick(n);
    return button;
  }));
  pick(0);
}

function pick(number) {
  page.editor.value = state.draft.programs[number] ?? "";
  document.activeElement.blur();
  check();
}

async function check() {
  const program = page.editor.value;
  state.draft?.programs.forEach((each, n) => (page.programs.children[n].ariaPressed = each === program));
  const { error, rows = [], count } = await call("check", { program }).catch((e) => ({ error: e.message }));
  if (program !== page.editor.value) return;
  const gives = count === undefined ? "" : ` It gives ${count} row${count === 1 ? "" : "s"}.`;
  page.editor.ariaInvalid = Boolean(error);
  page.verdict.textContent = error ?? `It is well formed.${gives}`;
  page.rows.replaceChildren(...rows.map((row) => element("tr", ...row.map((cell) => element("td", cell)))));
}

async function act(path, step) {
  if (isBusy) return;
  isBusy = true;
  try {
    state = await call(path, step);
    page.problem.textContent = "";
    show();
  } catch (error) {
    page.problem.textContent = `Not done: ${error.message}.`;
  } finally {
    isBusy = false;
  }
}

for (const action of ["save", "skip", "undo"]) {
  page[action].onclick = () => act(action, { place: state.place, program: page.editor.value });
}

page.editor.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE_BEFORE_CHECK);
};

function actionOf({ key, shiftKey, target }) {
  if (key === "Enter") return shiftKey || target.matches("button") ? null : () => page.save.click();
  if (target === page.editor) return key === "Escape" ? () => page.editor.blur() : null;
  if (state?.draft?.programs[key - 1] !== undefined) return () => pick(key - 1);
  return { e: () => page.editor.focus(), s: () => page.skip.click(), u: () => page.undo.click() }[key.toLowerCase()];
}

document.onkeydown = (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a held key must not label drafts that nobody has read
};

act("state");
