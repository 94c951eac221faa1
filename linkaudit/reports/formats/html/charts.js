function barChart(title, entries) {
  const most = Math.max(1, ...entries.map(([, count]) => count));
  const cells = entries.flatMap(([label, count, className]) => {
    const bar = element("div", { className: `bar ${className}` });
    bar.style.width = `${(100 * count) / most}%`;
    return [element("span", {}, label), element("div", {}, bar), element("span", {}, number(count))];
  });
  return element("div", { className: "card" }, element("h3", {}, title), element("div", { className: "bars" }, cells));
}

function trendChart(points) {
  const most = Math.max(1, ...points.map(([, count]) => count));
  const label = ([time, count]) => `${day(time)}: ${number(count)}`;
  const columns = points.map((point) => {
    const column = element("div", { title: label(point) });
    column.style.height = `${(100 * point[1]) / most}%`;
    return column;
  });
  const ends = [points[0], points.at(-1)].map((point) => element("span", {}, label(point)));
  return element(
    "div", { className: "card" },
    element("h3", {}, "Broken links, per audit"),
    element("div", { className: "trend", role: "img", ariaLabel: points.map(label).join("; ") }, columns),
    element("div", { className: "ends" }, ends),
  );
}

function charts({ summary, trend }) {
  const verdicts = VERDICTS.filter((name) => summary.targets[name]).map((name) => [name, summary.targets[name], name]);
  const statuses = Object.entries(summary.statuses).map(([code, count]) => [code, count, code < 300 ? "ok" : code < 400 ? "warning" : "broken"]);
  const cards = [barChart("Links by verdict", verdicts), barChart("Responses by status", statuses)];
  return trend.length > 1 ? [...cards, trendChart(trend)] : cards;
}
