// The picture, which the user draws or opens.

/** @param {CanvasRenderingContext2D} pen */
function clear(pen) {
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
}

/** @param {CanvasRenderingContext2D} pen */
function drawClock(pen) {
  const middle = pen.canvas.width / 2;
  pen.save();
  pen.translate(middle, middle);
  pen.stroke(new Path2D('M100,0 A100,100 0 1 1 100,-.1 M-38,-26 L0,0 L56,-36'));
  Object.assign(pen, {
    fillStyle: 'black',
    font: 'bold 20px sans-serif',
    textAlign: 'center',
    textBaseline: 'middle',
  });
  for (let hour = 1; hour <= 12; hour++) {
    const angle = (hour * Math.PI) / 6;
    pen.fillText(`${hour}`, 80 * Math.sin(angle), -80 * Math.cos(angle));
  }
  pen.restore();
}

export class Sketchpad {
  #pen;
  #changed;

  /**
   * @param {HTMLCanvasElement} canvas A square one.
   * @param {(image: ImageData) => void} onChange
   */
  constructor(canvas, onChange) {
    const pen = canvas.getContext('2d', {willReadFrequently: true});
    if (!pen) throw new Error('the canvas is in use');
    Object.assign(pen, {lineWidth: 5, lineCap: 'round', lineJoin: 'round'});
    this.#pen = pen;
    this.#changed = () =>
      onChange(pen.getImageData(0, 0, canvas.width, canvas.height));

    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pen.beginPath();
      this.#drawTo(event);
    };
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.#drawTo(event);
    };
    canvas.onpointerup = this.#changed;
    clear(pen);
    drawClock(pen);
    this.#changed();
  }

  clear() {
    clear(this.#pen);
    this.#changed();
  }

  /**
   * Shows the square in the middle of the picture.
   * @param {Blob} file
   */
  async open(file) {
    const picture = await createImageBitmap(file);
    const size = this.#pen.canvas.width;
    const scale = size / Math.min(picture.width, picture.height);
    const [width, height] = [scale * picture.width, scale * picture.height];
    clear(this.#pen);
    const [left, top] = [(size - width) / 2, (size - height) / 2];
    this.#pen.drawImage(picture, left, top, width, height);
    this.#changed();
  }

  /** @param {PointerEvent} event */
  #drawTo({offsetX, offsetY}) {
    const {width, clientWidth} = this.#pen.canvas;
    const scale = width / clientWidth;
    this.#pen.lineTo(scale * offsetX, scale * offsetY);
    this.#pen.stroke();
  }
}
