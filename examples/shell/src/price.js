export const cents = (euros) => Math.round(euros * 100);
