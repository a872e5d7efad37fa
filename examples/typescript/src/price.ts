export function withTax(cents: number, percent: number): number {
  if (percent === 0) return cents;
  return Math.round(cents * (1 + percent / 100));
}
