// Exact fractions, which are the solver's numbers, and their conversion to and from FEEL's.
import { Decimal128, type FeelNumber, parseNumber } from "../../feel/values/number.ts";

export class Rational {
  readonly numerator: bigint;
  /** Always positive. */
  readonly denominator: bigint;

  constructor(numerator: bigint, denominator = 1n) {
    let [divisor, rest] = [denominator, numerator];
    while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
    if (divisor < 0n !== denominator < 0n) divisor = -divisor;
    this.numerator = numerator / divisor;
    this.denominator = denominator / divisor;
  }

  static of(value: FeelNumber): Rational {
    if (Number.isSafeInteger(value)) return new Rational(BigInt(value as number));
    const [whole, fraction = ""] = new Decimal128(value).toFixed().split(".");
    return new Rational(BigInt(whole + fraction), 10n ** BigInt(fraction.length));
  }

  static powerOfTen(exponent: number): Rational {
    const power = 10n ** BigInt(Math.abs(exponent));
    return exponent < 0 ? new Rational(1n, power) : new Rational(power);
  }

  get isWhole(): boolean {
    return this.denominator === 1n;
  }

  plus({ numerator, denominator }: Rational): Rational {
    return new Rational(this.numerator * denominator + numerator * this.denominator, this.denominator * denominator);
  }

  times({ numerator, denominator }: Rational): Rational {
    return new Rational(this.numerator * numerator, this.denominator * denominator);
  }

  inverse(): Rational {
    return new Rational(this.denominator, this.numerator);
  }

  floor(): Rational {
    const { numerator, denominator } = this;
    return new Rational(numerator / denominator - (numerator % denominator < 0n ? 1n : 0n));
  }

  compare({ numerator, denominator }: Rational): number {
    const difference = this.numerator * denominator - numerator * this.denominator;
    return difference < 0n ? -1 : difference > 0n ? 1 : 0;
  }

  /** The nearest FEEL number, or the nearest with fewer digits. */
  toFeel(digits = 34): FeelNumber {
    const quotient = new Decimal128(String(this.numerator)).dividedBy(String(this.denominator));
    return parseNumber(quotient.toSignificantDigits(digits).toExponential()) as FeelNumber;
  }

  toString(): string {
    return this.isWhole ? String(this.numerator) : `${this.numerator}/${this.denominator}`;
  }
}
