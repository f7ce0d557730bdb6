// The table of facts, and the evidence of one. Users' text only ever becomes text nodes.
"use strict";

const ROWS_AT_ONCE = 100;
const byId = id => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function counted(number, one, several) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : several}`;
}

// It adds rows as they are scrolled to.
class FactTable {
  constructor(onFact) {
    Object.assign(this, {onFact, facts: [], body: byId("rows"), more: byId("more")});
    this.more.onclick = () => this.addRows();
    const whenNear = {root: byId("scroller"), rootMargin: "300px"};
    new IntersectionObserver(([more]) => more.isIntersecting && this.addRows(), whenNear).observe(this.more);
    this.body.onkeydown = event => this.press(event);
  }

  show(facts) {
    this.facts = facts;
    this.body.replaceChildren();
    byId("scroller").scrollTop = 0;
    byId("count").textContent = facts.length ? counted(facts.length, "fact", "facts") : "No fact matches";
    this.addRows();
  }

  // The Tab key stops at one row: the chosen one, or the first.
  choose(fact) {
    const chosen = this.body.rows[this.facts.indexOf(fact)];
    for (const row of this.body.rows) {
      row.ariaCurrent = row === chosen ? "true" : null;
      row.tabIndex = row === (chosen ?? this.body.rows[0]) ? 0 : -1;
    }
    if (chosen) this.scrollTo(chosen);
  }

  // Within the table. The page stays where it is.
  scrollTo(row) {
    const scroller = byId("scroller");
    const highest = row.offsetTop - this.body.offsetTop, lowest = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(highest, Math.max(lowest, scroller.scrollTop));
  }

  addRows() {
    const start = this.body.rows.length;
    this.body.append(...this.facts.slice(start, start + ROWS_AT_ONCE).map(fact => this.row(fact)));
    this.more.hidden = this.body.rows.length === this.facts.length;
  }

  row(fact) {
    const name = entity => make("td", {className: `swatch ${entity.style}`}, make("bdi", {}, entity.name));
    const relation = make("td", {}, fact.relation);
    if (fact.known === false) relation.append(" ", make("span", {className: "chip good"}, "new"));
    const score = make("td", {className: "numeric"}, fact.score.toFixed(2));
    return make("tr", {tabIndex: -1, onclick: () => this.onFact(fact)}, name(fact.head), relation, name(fact.tail), score);
  }

  press(event) {
    const row = event.target;
    const next = {ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Enter: row}[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  }
}

// `others` are the other facts between its two entities.
function showEvidence(fact, evidence, others, {onEntity, onFact}) {
  const name = entity => make("button", {type: "button", dir: "auto", onclick: () => onEntity(entity)}, entity.name);
  byId("statement").replaceChildren(name(fact.head), make("span", {}, ` → ${fact.relation} → `), name(fact.tail));

  const further = Object.entries(fact.further).map(([key, value]) => `${key} ${value.toFixed?.(2) ?? value}`);
  const known = fact.known === null ? [] : [fact.known ? "known to the knowledge base" : "new to the knowledge base"];
  const details = make("p", {className: "quiet"}, [`Score ${fact.score.toFixed(2)}`, ...further, ...known].join(" · "));
  const chips = others.map(other => make("button", {className: "chip", onclick: () => onFact(other)}, inWords(other)));
  const also = chips.length ? [make("nav", {className: "quiet"}, "Also found:", ...chips)] : [];
  byId("quotes").replaceChildren(details, ...evidence.map(quote), ...also);
  byId("quotes").scrollTop = 0;
}

function quote({runs, language, source}) {
  const parts = runs.map(({text, roles}) => roles ? make("mark", {className: roles}, text) : text);
  const caption = make("figcaption", {className: "quiet"}, source && `${source} · ${language}`);
  return make("figure", {}, make("blockquote", {lang: language, dir: "auto"}, ...parts), caption);
}
