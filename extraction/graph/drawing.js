// Drawing a part of the graph in SVG, with D3.
"use strict";

const PIXELS_A_NODE = 14_000;
const LONGEST_NAME = 130;  // in pixels
const SHORTEST_LABEL = 60;  // to which a relation may be cut
const FAR = 240;  // a faint edge that is longer shows only when it is pointed at
const ARROW = 7;
const RINGS = ["centre", "neighbour"];

class Drawing {
  constructor(svg, {onEntity, onFact}) {
    Object.assign(this, {svg: d3.select(svg), canvas: svg.parentNode, onEntity, onFact});
  }

  // How many entities it has room for.
  get room() {
    return Math.max(11, Math.min(70, Math.round(this.canvas.clientWidth * this.canvas.clientHeight / PIXELS_A_NODE)));
  }

  draw({nodes, edges}) {
    this.svg.classed("pointing", false).selectAll("*").remove();
    this.edges = this.addEdges(edges);
    this.nodes = this.addNodes(nodes);
    layOut(nodes, edges, this.canvas.clientWidth, this.canvas.clientHeight);
    this.move();
  }

  shows(fact) {
    return this.edges.data().some(edge => edge.facts.includes(fact));
  }

  choose(fact) {
    this.chosen = fact;
    this.edges.classed("chosen", edge => edge.facts.includes(fact));
    this.nodes.classed("chosen", node => node.entity === fact?.head || node.entity === fact?.tail);
    this.move();
  }

  addEdges(edges) {
    const faintFirst = edges.toSorted((one, other) => Boolean(other.isFaint) - Boolean(one.isFaint));
    const groups = this.svg.append("g").selectAll("g").data(faintFirst).enter().append("g")
      .attr("class", edge => edge.isFaint ? "edge faint" : "edge")
      .on("click", edge => this.onFact(edge.fact));
    groups.append("title").text(edge => edge.facts.map(inWords).join("\n"));
    groups.append("path").attr("class", "target");
    groups.append("path").attr("class", "line");
    groups.append("text");
    return groups;
  }

  addNodes(nodes) {
    for (const node of nodes) node.radius = Math.min(16, 4.5 + 1.3 * Math.log2(node.facts + 1));
    const groups = this.svg.append("g").selectAll("g").data(nodes).enter().append("g")
      .attr({tabindex: 0, role: "button", class: node => `node ${node.entity.style} ${RINGS[node.depth] ?? "outer"}`})
      .on("click", node => d3.event.defaultPrevented || this.onEntity(node.entity))  // a drag prevents it
      .on("keydown", node => d3.event.key === "Enter" && this.onEntity(node.entity))
      .on("pointerenter", node => d3.event.pointerType === "mouse" && this.pointAt(node))
      .on("pointerleave", () => this.pointAt(null));
    groups.append("title").text(({entity}) => [entity.name, entity.type].filter(Boolean).join(" · "));
    groups.append("circle").attr({class: "ring", r: node => node.radius + 5});
    groups.append("circle").attr("r", node => node.radius);
    groups.append("text").each(function (node) {
      node.nameWidth = fitText(this, node.entity.name, node.parent ? LONGEST_NAME : 1.6 * LONGEST_NAME);
    });
    // On a touch screen, a swipe scrolls the page.
    return groups.call(this.dragging()).on("touchstart.drag", null);
  }

  dragging() {
    return d3.behavior.drag().origin(node => node)
      .on("drag", node => {
        Object.assign(node, {x: d3.event.x, y: d3.event.y});
        keepInside(node, this.canvas.clientWidth, this.canvas.clientHeight);
        this.move();
      });
  }

  // Dim all but a node and its neighbours.
  pointAt(node) {
    const own = this.edges.data().filter(edge => edge.source === node || edge.target === node);
    const near = new Set([node, ...own, ...own.flatMap(edge => [edge.source, edge.target])]);
    this.svg.classed("pointing", Boolean(node)).selectAll(".node, .edge").classed("near", part => near.has(part));
  }

  move() {
    this.nodes.attr("transform", node => `translate(${node.x} ${node.y})`);
    this.nodes.select("text").attr("y", node => node.side * (node.radius + NAME_HEIGHT / 2 + 1));
    for (const edge of this.edges.data()) {
      const [across, down] = [edge.target.x - edge.source.x, edge.target.y - edge.source.y];
      edge.fact = edge.facts.includes(this.chosen) ? this.chosen : edge.facts[0];  // that its arrow and label tell of
      edge.degrees = Math.atan2(down, across) * 180 / Math.PI;
      edge.start = edge.source.radius + 3;
      edge.end = Math.hypot(across, down) - edge.target.radius - 3;
    }
    // Each edge is drawn along its own x axis.
    this.edges.attr("transform", ({source, degrees}) => `translate(${source.x} ${source.y}) rotate(${degrees})`);
    this.edges.classed("far", edge => edge.isFaint && edge.end > FAR);
    this.edges.select(".target").attr("d", edge => `M${edge.start} 0H${edge.end}`);
    this.edges.select(".line").attr("d", arrowPath);
    this.labelEdges();
  }

  // A label that would be cut short, or cover other text, waits until its edge is pointed at.
  labelEdges() {
    const isChosen = edge => edge.fact === this.chosen;
    const roomOn = edge => edge.end - edge.start - 2 * ARROW - 6;
    this.edges.select("text").each(function (edge) {
      const most = roomOn(edge) < SHORTEST_LABEL ? LONGEST_NAME : Math.min(LONGEST_NAME, roomOn(edge));
      edge.labelWidth = fitText(this, edge.fact.relation, most);
    }).attr("transform", labelPlace);

    const names = this.nodes.data().map(nameBox), labels = [];
    const isFree = point => !names.some(name => touches(point, name)) && !labels.some(label => touches(point, label));
    const labelled = new Set();
    const chosenFirst = this.edges.data().sort((one, other) => isChosen(other) - isChosen(one));
    for (const edge of chosenFirst) {
      const points = labelPoints(edge);
      if (isChosen(edge) || (!edge.isFaint && edge.labelWidth <= roomOn(edge) && points.every(isFree))) {
        labelled.add(edge);
        labels.push(...points);
      }
    }
    this.edges.classed("unlabelled", edge => !labelled.has(edge));
  }
}

function inWords(fact) {
  return `${fact.head.name} → ${fact.relation} → ${fact.tail.name}`;
}

function arrowPath({start, end, target, fact}) {
  const [tip, length] = fact.tail === target.entity ? [end, -ARROW] : [start, ARROW];
  return `M${start} 0H${end}M${tip} 0l${length} 2.6v-5.2z`;
}

// Near the edge's outer end, where a star has most room.
function labelMiddle({start, end, labelWidth}) {
  const middle = (start + end) / 2;
  return Math.max(middle, Math.min(middle + 25, end - ARROW - 14 - labelWidth / 2));
}

// Above the line, and never upside down.
function labelPlace(edge) {
  return `translate(${labelMiddle(edge)} 0) rotate(${Math.abs(edge.degrees) > 90 ? 180 : 0}) translate(0 -8)`;
}

function labelPoints(edge) {
  const angle = edge.degrees * Math.PI / 180, cos = Math.cos(angle), sin = Math.sin(angle);
  const middle = labelMiddle(edge), above = -8 * Math.sign(cos);
  return d3.range(middle - edge.labelWidth / 2, middle + edge.labelWidth / 2, 5).map(along => (
    {x: edge.source.x + along * cos - above * sin, y: edge.source.y + along * sin + above * cos, halfWidth: 10}
  ));
}

function touches(point, box) {
  return Math.abs(box.x - point.x) < box.halfWidth && Math.abs(box.y - point.y) < 10;
}

function nameBox(node) {
  return {x: node.x, y: node.y + node.side * (node.radius + NAME_HEIGHT / 2), halfWidth: node.nameWidth / 2 + 3};
}

// Put as much of the text in the element as fits, and return its width.
const ruler = document.createElement("canvas").getContext("2d");
function fitText(element, text, most) {
  const {fontWeight, fontSize, fontFamily} = getComputedStyle(element);
  ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  const characters = [...text].slice(0, most);
  let shown = text;
  while (characters.length > 1 && ruler.measureText(shown).width > most) {
    characters.pop();
    shown = `${characters.join("").trimEnd()}…`;
  }
  element.textContent = shown;
  return ruler.measureText(shown).width;
}
