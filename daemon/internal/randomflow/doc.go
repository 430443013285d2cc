// Package randomflow holds one test, which draws whole workflows with their data and compares what they give with
// what SQLite gives. docs/figures.md explains it.
//
// Each step is drawn twice over, as workflow text and as SQL. The SQL side shares no code with weft.
package randomflow
