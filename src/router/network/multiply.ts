// The product of a matrix and a vector, which is most of a network's work.

/** The rows of a matrix within a longer array. Their number is a multiple of eight. */
export interface Matrix {
  values: Float64Array;
  start: number;
  /** The distance from one row to the next. */
  stride: number;
  rows: number;
  columns: number;
}

/** Eight rows share each pass over the inputs, and `| 0` spares V8 its checks for overflow. */
export function multiply(matrix: Matrix, inputs: Float64Array, outputs: Float64Array, offset = 0): void {
  const { values, start, stride, rows, columns } = matrix;
  for (let row = 0; row < rows; row += 8) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    let e = 0;
    let f = 0;
    let g = 0;
    let h = 0;
    for (let column = 0, at = (start + row * stride) | 0; column < columns; column++, at = (at + 1) | 0) {
      const input = inputs[column];
      a += input * values[at];
      b += input * values[(at + stride) | 0];
      c += input * values[(at + (stride << 1)) | 0];
      d += input * values[(at + Math.imul(stride, 3)) | 0];
      e += input * values[(at + (stride << 2)) | 0];
      f += input * values[(at + Math.imul(stride, 5)) | 0];
      g += input * values[(at + Math.imul(stride, 6)) | 0];
      h += input * values[(at + Math.imul(stride, 7)) | 0];
    }
    const at = offset + row;
    outputs[at] = a;
    outputs[at + 1] = b;
    outputs[at + 2] = c;
    outputs[at + 3] = d;
    outputs[at + 4] = e;
    outputs[at + 5] = f;
    outputs[at + 6] = g;
    outputs[at + 7] = h;
  }
}
