// Children that are strings become text nodes, so nothing from an audited page is ever parsed as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const byId = (id) => document.getElementById(id);
const isWeb = (url) => /^https?:\/\//.test(url) && URL.canParse(url);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const day = (seconds) => new Date(seconds * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
const muted = (...children) => element("span", { className: "muted" }, ...children);

function link(url, label = url) {
  return isWeb(url) ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label) : label;
}

// Appends `items` a page at a time, behind a button.
function paged(container, items, size, render, shown = 0) {
  const nodes = items.slice(shown, shown + size).map(render);
  container.append(...nodes);
  const left = items.length - shown - size;
  if (left > 0) {
    const button = element("button", { className: "more", type: "button" }, `Show more (${number(left)} left)`);
    button.onclick = () => {
      button.remove();
      paged(container, items, size, render, shown + size)[0].querySelector("summary, a")?.focus();
    };
    container.append(button);
  }
  return nodes;
}
