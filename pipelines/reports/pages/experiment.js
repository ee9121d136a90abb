// Draws an experiment's report.
const { command, studies } = figures;
const COLOURS = {
  smt: "#777777", baseline: "#000000", rpl: "#e69f00", ri: "#009e73",
  rl: "#0072b2", "rl-hg": "#56b4e9", "rl-bg": "#cc79a7", ensemble: "#d55e00", "upper-bound": "#999933",
};
const METRICS = { bleu: "BLEU", ter: "TER ↓", chrf: "chrF", order: "Order" };

function scoreTable(study, text) {
  const tested = text === "test" ? ["baseline", "rpl"].filter((name) => name in study.rows) : [];
  const headings = ["Parameters", "Seeds", ...Object.values(METRICS), ...tested.map((name) => `p, against ${name}`)];
  const spread = ({ mean, deviation }) => mean.toFixed(1) + (deviation === null ? "" : ` ± ${deviation.toFixed(1)}`);
  const cells = (row) => [
    row.parameters ? count(row.parameters) : "",
    row.seeds.length,
    each(METRICS, (metric) => spread(row.scores[text][metric])),
    tested.map((name) => (row.p[name] ?? []).map((p) => p.toFixed(3)).join(", ")),
  ].flat();
  return html("div", { class: "wide" }, html("table", { class: "scores" },
    line(`${text}, ${count(study.texts[text])} lines`, headings.map((heading) => html("th", {}, heading))),
    each(study.rows, (name, row) =>
      line(html("abbr", { title: row.meaning }, name === "upper-bound" ? `${name} (not a result)` : name), cells(row).map((cell) => html("td", {}, cell))))));
}

// `series` is a list of [row, points], and `ticks` one of [x, label].
function chart(caption, series, ticks, floor = -Infinity) {
  const points = series.flatMap(([, curve]) => curve);
  if (!points.length) return [];
  const span = (values) => [Math.min(...values), Math.max(...values)];
  const [left, right] = span(ticks.map(([x]) => x));
  const [least, most] = span(points.map(([, y]) => Math.max(y, floor)));
  const step = [0.5, 1, 2, 5, 10, 20].find((size) => (most - least) / size <= 6);
  const [low, high] = [Math.floor(least / step), Math.floor(most / step) + 1].map((n) => n * step);
  const across = (x) => 70 + (380 * (x - left)) / (right - left || 1);
  const up = (y) => 220 - (210 * (y - low)) / (high - low);
  const levels = Array.from({ length: Math.round((high - low) / step) + 1 }, (_, n) => low + n * step);
  const draw = ([row, curve]) => {
    const shown = curve.filter(([, y]) => y >= low).map(([x, y]) => [across(x), up(y)]);
    return svg("g", { fill: COLOURS[row] },
      svg("polyline", { points: shown.join(" "), fill: "none", stroke: COLOURS[row] }),
      shown.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 })));
  };
  return html("figure", {},
    svg("svg", { viewBox: "0 0 500 245", role: "img", "aria-label": caption },
      levels.map((y) => [
        svg("line", { x1: 40, x2: 480, y1: up(y), y2: up(y), stroke: y ? "#e3e7ed" : "#566273" }),
        svg("text", { x: 34, y: up(y) + 4, "text-anchor": "end" }, y),
      ]),
      ticks.map(([x, label]) => svg("text", { x: across(x), y: 238, "text-anchor": "middle" }, label)),
      series.map(draw)),
    html("figcaption", {}, caption, html("br", {}),
      [...new Set(series.map(([row]) => row))].map((row) =>
        html("span", { class: "key", style: `color: ${COLOURS[row]}` }, row))));
}

function learningCurves(study) {
  const series = each(study.rows, (name, row) =>
    row.curves.map((curve) => [name, curve.map(({ epoch, bleu }) => [epoch, bleu])])).flat();
  const points = series.flatMap(([, curve]) => curve);
  const last = Math.max(1, ...points.map(([epoch]) => epoch));
  const ticks = [...new Set([0, 1, 2, 3, 4].map((n) => Math.round(1 + (n * (last - 1)) / 4)))].map((x) => [x, x]);
  const floor = Math.max(...points.map(([, bleu]) => bleu)) / 2;
  return chart("Greedy dev BLEU by epoch, a line for each seed", series, ticks, floor);
}

const challengers = (study) =>
  "baseline" in study.rows ? Object.keys(study.rows).filter((name) => !["baseline", "smt"].includes(name)) : [];

function gainByReordering(study) {
  const groups = Object.keys(study.groups);
  const bleu = (name, group) => study.rows[name].bleu_by_reordering[group];
  return chart("Test BLEU above baseline, by how much a sentence's links cross",
    challengers(study).map((name) => [name, groups.map((group, x) => [x, bleu(name, group) - bleu("baseline", group)])]),
    groups.map((group, x) => [x, `${group} (${count(study.groups[group])})`]));
}

function gainBySize(direction) {
  const sizes = studies.filter((study) => study.name === direction);
  const bleu = (study, name) => study.rows[name].scores.test.bleu.mean;
  const gains = (name) => sizes.map((study) => [Math.log(study.pairs), bleu(study, name) - bleu(study, "baseline")]);
  return sizes.length < 2 ? [] : chart(`${direction}: test BLEU above baseline, by training pairs`,
    challengers(sizes[0]).map((name) => [name, gains(name)]),
    sizes.map((study) => [Math.log(study.pairs), count(study.pairs)]));
}

function tree(node) {
  if (typeof node === "string") return html("span", {}, node);
  const parts = (part) => (part.inverted === node.inverted ? part.parts.flatMap(parts) : [part]);
  return html("div", { class: node.inverted ? "tree inverted" : "tree" }, parts(node).map(tree));
}

function sentence({ source, reference, words, links, trees, answers }) {
  const text = (name, content) => line(name, html("td", { dir: "auto" }, content));
  return [
    html("table", { class: "translations" },
      text("source", source), text("reference", reference),
      each(answers, (name, answer) => text(name, answer.translation))),
    html("figure", {}, html("div", { dir: "auto" }, trees.map(tree)),
      html("figcaption", {}, "The BTG's tree. The parts of an orange box are read in reverse.")),
    html("div", { class: "beside" }, grid("Links to the reference", ...words, links), each(answers, (name, answer) => attention(`Attention of ${name}`, answer))),
  ];
}

function browser(study) {
  const shown = html("div", {});
  const choice = html("select", { "aria-label": "Test sentence" },
    study.sentences.map(({ source }, n) => html("option", {}, `${n + 1}. \u2068${source.slice(0, 80)}\u2069`)));
  choice.onchange = () => shown.replaceChildren(...sentence(study.sentences[choice.selectedIndex]));
  choice.onchange();
  return [html("h3", {}, "Test sentences"), choice, shown];
}

document.querySelector("main").append(html("div", {},
  html("pre", {}, command),
  note("Scores are the mean ± the standard deviation over seeds. Order is Kendall's tau over the words that a " +
    "translation shares with its reference. Each p is a paired bootstrap of BLEU for one seed: it covers the " +
    "choice of test sentences, not the luck of training, so trust a gain only if it also exceeds the deviation."),
  html("div", { class: "beside" }, [...new Set(studies.map((study) => study.name))].map(gainBySize)),
  studies.map((study) => [
    html("h2", {}, `${study.name}, ${count(study.pairs)} training pairs`),
    Object.keys(study.texts).map((text) => html("figure", {}, scoreTable(study, text))),
    note(each(study.rows, (name, row) => `${name}: ${row.meaning}.`).join(" ")),
    study.encoder ? note(`Every neural row and all links were made with the pretrained ${study.encoder}.`) : [],
    study.translator ? note(`Every neural row is fine-tuned from the pretrained ${study.translator}.`) : [],
    note(`BLEU signature: ${study.signatures.bleu}`),
    html("div", { class: "beside" }, learningCurves(study), gainByReordering(study)),
    browser(study),
  ])));
