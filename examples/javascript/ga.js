// A genetic algorithm on OneMax, which runs every case of a vectors file and prints the counts.
//
//   eaexact vectors model.toml -o vectors.json
//   node ga.js vectors.json > observed.csv
//   eaexact check vectors.json observed.csv
"use strict";

const vectors = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
const setting = (key) => Number(vectors.model[key]);
const SAMPLES = Number(process.argv[3] ?? 10000);

const below = (count) => Math.floor(Math.random() * count);
const several = (count, make) => Array.from({ length: count }, make);
const ones = (member) => member.split("1").length - 1;

function select(fitness) {
  const entrants = several(setting("tournament_size"), () => below(fitness.length));
  return entrants.reduce((best, next) => (fitness[next] > fitness[best] ? next : best));
}

function cross([a, b], rate) {
  if (Math.random() >= rate) return [a, b];
  const cut = 1 + below(a.length - 1);
  return [a.slice(0, cut) + b.slice(cut), b.slice(0, cut) + a.slice(cut)];
}

function mutate(member, rate) {
  return member.replace(/./g, (bit) => (Math.random() < rate ? 1 - bit : bit));
}

function generation(population) {
  const fitness = population.map(ones);
  const mate = () => cross(several(2, () => population[select(fitness)]), setting("crossover_rate"));
  const children = several(population.length / 2, mate).flat();
  return children.map((child) => mutate(child, setting("mutation_rate")));
}

function run(horizon) {
  const bits = setting("bits");
  let population = several(setting("size"), () => several(bits, () => below(2)).join(""));
  for (let time = 0; time <= horizon; time++) {
    if (population.some((member) => ones(member) === bits)) return time;
    population = generation(population);
  }
  return `>${horizon}`;
}

const operators = {
  selection: ({ fitness, count }) => several(count, () => select(fitness)).join(" "),
  mutation: ({ parent, rate }) => mutate(parent, rate.float),
  crossover: ({ parents, rate }) => cross(parents, rate.float).join(" "),
  generation: ({ population }) => generation(population).join(" "),
  run: ({ horizon }) => run(horizon),
};

console.log("case,outcome,count");
for (const { id, operator, input } of vectors.cases) {
  const counts = new Map();
  for (let sample = 0; sample < SAMPLES; sample++) {
    const outcome = operators[operator](input);
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  }
  for (const [outcome, count] of counts) console.log(`${id},${outcome},${count}`);
}
