// Placing nodes in the picture, in pixels, so that their names do not meet. The same graph gets the same layout.
"use strict";

const NAME_HEIGHT = 16;
const LONGEST_EDGE = 230;
const GOLDEN_ANGLE = 2.4;

// Each node needs a `radius` and a `nameWidth`, and gets `x`, `y` and the `side` of its name: 1 below, -1 above.
function layOut(nodes, edges, width, height) {
  startAsTrees(nodes, width, height);
  const links = edges.filter(edge => !edge.isFaint);
  const force = d3.layout.force().size([width, height]).nodes(nodes).links(links)
    .linkDistance(link => link.target.depth > 1 ? 75 : 130).charge(-900).gravity(0.14).start();
  while (force.alpha()) force.tick();

  stretch(nodes, links, "x", width, node => Math.max(node.nameWidth / 2, node.radius) + 12);
  stretch(nodes, links, "y", height, node => node.radius + NAME_HEIGHT + 10);
  for (const node of nodes) node.side = freeSide(node, links);
  separate(nodes, width, height);
}

// Forces cannot pull crossed edges apart, so each centre starts amid its neighbours, and theirs lie further out.
function startAsTrees(nodes, width, height) {
  nodes.filter(node => !node.parent).forEach((centre, rank) => {
    centre.x = width / 2 + 260 * Math.sqrt(rank) * Math.cos(rank * GOLDEN_ANGLE);
    centre.y = height / 2 + 260 * Math.sqrt(rank) * Math.sin(rank * GOLDEN_ANGLE);
  });
  for (const parent of nodes) {
    const children = nodes.filter(node => node.parent === parent);
    children.forEach((child, rank) => {
      const isInner = !parent.parent;
      const turn = isInner ? 2 * Math.PI * rank / children.length : 0.4 * (rank - (children.length - 1) / 2);
      child.angle = (parent.angle ?? 0.3) + turn;
      child.x = parent.x + 120 * Math.cos(child.angle);
      child.y = parent.y + 120 * Math.sin(child.angle);
    });
  }
}

// Fill the picture along one axis, unless a small graph's edges would grow too long.
function stretch(nodes, links, axis, size, marginOf) {
  const [least, most] = d3.extent(nodes, node => node[axis]);
  const margin = Math.min(d3.max(nodes, marginOf), size / 6);
  const usualLength = d3.median(links, ({source, target}) => Math.hypot(source.x - target.x, source.y - target.y));
  const scale = Math.min((size - 2 * margin) / (most - least || 1), LONGEST_EDGE / (usualLength || LONGEST_EDGE));
  for (const node of nodes) node[axis] = size / 2 + (node[axis] - (least + most) / 2) * scale;
}

// Away from most of its edges.
function freeSide(node, links) {
  const own = links.filter(link => link.source === node || link.target === node);
  const neighbours = own.map(link => link.source === node ? link.target : link.source);
  const pull = d3.sum(neighbours, other => (other.y - node.y) / Math.hypot(other.x - node.x, other.y - node.y));
  return pull > 0.2 ? -1 : 1;
}

// The middle and the half sizes of the rectangle around a node and its name.
function boxOf(node) {
  const halfWidth = Math.max(node.nameWidth / 2, node.radius) + 4;
  return {x: node.x, y: node.y + node.side * NAME_HEIGHT / 2, halfWidth, halfHeight: node.radius + NAME_HEIGHT / 2 + 3};
}

function separate(nodes, width, height) {
  for (let round = 0; round < 80; round++) {
    nodes.forEach((node, rank) => nodes.slice(rank + 1).forEach(other => pushApart(node, other)));
    nodes.forEach(node => keepInside(node, width, height));
  }
}

function pushApart(node, other) {
  const one = boxOf(node), two = boxOf(other);
  const overlap = {
    x: one.halfWidth + two.halfWidth - Math.abs(one.x - two.x),
    y: one.halfHeight + two.halfHeight - Math.abs(one.y - two.y),
  };
  if (overlap.x <= 0 || overlap.y <= 0) return;
  const axis = overlap.x < overlap.y ? "x" : "y";
  const step = overlap[axis] / 2 * (one[axis] < two[axis] ? -1 : 1);
  node[axis] += step;
  other[axis] -= step;
}

function keepInside(node, width, height) {
  const box = boxOf(node), within = (value, margin, size) => Math.max(margin, Math.min(size - margin, value));
  node.x = within(box.x, box.halfWidth + 4, width);
  node.y += within(box.y, box.halfHeight, height) - box.y;
}
