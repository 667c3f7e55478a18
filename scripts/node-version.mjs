// Importing this ends the process on a Node that is too old, before newer syntax or a missing API can confuse anyone.
const REQUIRED = 26;

if (Number.parseInt(process.versions.node, 10) < REQUIRED) {
  console.error(
    `looptrader needs Node.js ${REQUIRED} or later, but this is ${process.versions.node}: get it from https://nodejs.org.`,
  );
  process.exit(1);
}
