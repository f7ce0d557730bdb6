// Shortcuts, a count, and a draft that survives a reload. The form also works without any of them.
const form = document.querySelector("form");
const items = [...form.querySelectorAll(".item")];
const bar = form.querySelector(".bar");
const count = document.getElementById("count");
const draft = `draft-${form.elements.page.value}`;
const ANSWERS = { t: "true", 1: "true", f: "false", 2: "false" };
const TALL = 0.4; // an item that fills this share of the window is in view, even if it does not fit

// The outlined item, which is the only one that a key answers. It is always in view.
let current;

const isUnanswered = (item) => !item.querySelector(":checked");

function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  const room = bar.getBoundingClientRect().top;
  const shown = Math.min(bottom, room) - Math.max(top, 0);
  return shown >= Math.min(height - 1, TALL * room);
}

function outline(item) {
  current = item;
  for (const other of items) other.classList.toggle("current", other === item);
}

function outlineFirstInView() {
  const inView = items.filter(isInView);
  outline(inView.find(isUnanswered) ?? inView[0]);
}

// The focus goes to the item and not to its buttons, where Space and the arrows would answer instead of scrolling.
function goTo(item) {
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
  outline(item);
}

function followScrolling() {
  const focused = document.activeElement;
  if (focused.matches("input") && !isInView(focused)) focused.blur();
  if (!current || !isInView(current)) outlineFirstInView();
}

function showCount() {
  const answered = items.length - items.filter(isUnanswered).length;
  count.textContent = `${answered} of ${items.length} answered`;
}

function keepDraft() {
  showCount();
  sessionStorage.setItem(draft, JSON.stringify([...new FormData(form)]));
}

function answer(value) {
  if (current && !isInView(current)) outlineFirstInView(); // the scroll event can come after the key
  if (!current) return goTo(items.find(isUnanswered));
  current.querySelector(`[value=${value}]`).checked = true;
  keepDraft();
  goTo(items[items.indexOf(current) + 1] ?? items.find(isUnanswered)); // after the last, a key too many changes nothing
}

function step(by) {
  if (current) return goTo(items[items.indexOf(current) + by] ?? current);
  goTo(items.findLast(isInView) ?? items[0]);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key in ANSWERS) {
    if (!event.repeat) answer(ANSWERS[key]); // a held key must not answer a whole page
  } else if (key === "j" || key === "k") {
    step(key === "j" ? 1 : -1);
  } else if (key === "enter" && !event.target.matches("a, button")) {
    if (!event.repeat) form.requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
});

// Who reaches a button by Tab keeps its own keys. After a click, the keys go on with the next item.
form.addEventListener("focusin", ({ target }) => {
  if (target.matches("input:focus-visible")) outline(target.closest(".item"));
});
form.addEventListener("click", ({ target }) => {
  const item = target.closest(".item");
  if (!item || target.matches(":focus-visible")) return;
  if (!target.matches("input")) return outline(item);
  item.focus({ preventScroll: true });
  const later = items.slice(items.indexOf(item) + 1);
  outline(later.filter(isInView).find(isUnanswered));
});

// The browser's own complaint would focus a button, and leave the good news of the last page standing.
form.addEventListener("invalid", (event) => {
  event.preventDefault();
  document.querySelector(".notice.good")?.remove();
  const missing = items.find(isUnanswered);
  count.innerHTML = `<b class="chip bad">Not sent: answer item ${items.indexOf(missing) + 1}</b>`;
  goTo(missing);
}, { capture: true });

form.addEventListener("change", keepDraft);
addEventListener("scroll", followScrolling);
addEventListener("resize", followScrolling);

for (const [name, value] of JSON.parse(sessionStorage.getItem(draft) ?? "[]")) form.elements[name].value = value;
showCount();
history.scrollRestoration = "manual";
const start = items.find(isUnanswered);
if (start === items[0]) outlineFirstInView();
else goTo(start);
