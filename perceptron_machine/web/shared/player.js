// The buttons and the slider that move through a run. parts.html has the buttons' markup.
import { find, findOfKind, setAttributes } from "shared/elements.js";

const ICONS = { Play: "M5 3v10l8-5z", Pause: "M4 3h2v10H4zM10 3h2v10h-2z" };

/** A player passes the user's moves on to its page, which then calls `show` with the new place. */
export class Player {
  isAtEnd = true;
  timer = 0;

  /**
   * @param {HTMLElement} host It holds the buttons and the slider.
   * @param {object} page
   * @param {(frame: number) => void} page.go Goes to a frame. Infinity stands for the last.
   * @param {(way: number) => void} page.step Goes one step on (1) or back (−1).
   * @param {() => number} page.stepTime Gives the milliseconds between two steps of play.
   */
  constructor(host, { go, step, stepTime }) {
    this.slider = findOfKind("input", HTMLInputElement, host);
    this.playButton = find(".play", host);
    /** @type {(move: () => void) => () => void} */
    const byHand = (move) => () => {
      this.pause();
      move();
    };
    find(".first", host).onclick = byHand(() => go(0));
    find(".back", host).onclick = byHand(() => step(-1));
    find(".next", host).onclick = byHand(() => step(1));
    find(".last", host).onclick = byHand(() => go(Infinity));
    this.slider.oninput = byHand(() => go(this.slider.valueAsNumber));

    const playOn = () => {
      if (this.isAtEnd) return this.pause();
      this.timer = setTimeout(playOn, stepTime());
      step(1);
    };
    this.playButton.onclick = () => {
      if (this.timer) return this.pause();
      if (this.isAtEnd) go(0);
      this.offer("Pause");
      playOn();
    };
    this.pause();
  }

  /**
   * Put the slider at a frame.
   * @param {number} frame
   * @param {number} last
   * @param {string} words What a screen reader says of that frame.
   */
  show(frame, last, words, isAtEnd = frame === last) {
    Object.assign(this.slider, { max: last, value: frame, disabled: !last, ariaValueText: words });
    this.isAtEnd = isAtEnd;
  }

  /** Stop playing. */
  pause() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.offer("Play");
  }

  /**
   * Show on the play button what pressing it will do.
   * @param {keyof ICONS} action
   */
  offer(action) {
    setAttributes(this.playButton, { "aria-label": action, title: action });
    findOfKind("path", SVGPathElement, this.playButton).setAttribute("d", ICONS[action]);
  }
}
