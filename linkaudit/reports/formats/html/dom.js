// Children that are strings become text nodes, so nothing from an audited page is ever parsed as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const byId = (id) => document.getElementById(id);
const isWeb = (url) => /^https?:\/\//.test(url) && URL.canParse(url);
const numbers = new Intl.NumberFormat("en");
const number = (count) => numbers.format(count);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const day = (seconds) => new Date(seconds * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
const span = (className, ...children) => element("span", { className }, ...children);
const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);
const joined = (...parts) => parts.filter(Boolean).join(" · ");

// As core/text.py: controls, and the marks that reorder a line.
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;
const printable = (text) => text.toWellFormed().replace(CONTROLS, "\ufffd");

function link(url, label) {
  return isWeb(url) ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label) : span("address", label);
}

// The reader's place: how long each list has grown, and which entries are open. Back restores it.
let place = { lengths: {}, opened: {} };

// Appends `items` a page at a time, behind a button. `key` names the list in `place`.
function paged(container, key, items, size, render, shown = 0) {
  const end = Math.max(shown + size, place.lengths[key] ?? 0);
  const nodes = items.slice(shown, end).map(render);
  container.append(...nodes);
  if (end < items.length) {
    const more = element("li", { className: "more" }, button(`Show more (${number(items.length - end)} left)`, () => {
      more.remove();
      place.lengths[key] = end + size;
      paged(container, key, items, size, render, end)[0].querySelector("input, summary, a")?.focus();
    }));
    container.append(more);
  }
  return nodes;
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain http, or in a frame, may not use the Clipboard API.
    const write = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", write, { once: true });
    return document.execCommand("copy");
  }
}

function copyButton(text, label = "Copy", className = "") {
  const node = button(label, async () => {
    node.textContent = (await copy(text)) ? "Copied" : "Not copied";
    byId("said").textContent = `${node.textContent}: ${text}`;
    setTimeout(() => (node.textContent = label), 1500);
  }, { className: `copy ${className}`, ariaLabel: `${label} ${text}`, title: text });
  return node;
}
