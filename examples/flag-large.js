function row(trade, ctx) {
  trade.review = Math.abs(trade.euros) >= ctx.params.large;
  if (trade.review) console.log(`${trade.trade} needs a second look`);
}
