import { total } from '../src/price.js';

console.log(total(process.argv.slice(2).map(Number)));
