"""The lab's page, as the browser tests and the benchmark use it."""

import json

from browsing import Page
from perceptron_model.examples import EXAMPLES

RIGHT, UP, DELETE, ENTER = "\ue014", "\ue013", "\ue017", "\ue007"
TAB, ESCAPE, CONTROL = "\ue004", "\ue00c", "\ue009"


def link_to(example, **settings):
    """Return the part of a link, from its # on, that holds an example's dots of two inputs."""
    dots = ";".join(",".join(map(str, row)) for row in EXAMPLES[example].rows)
    rest = "".join(f"&{name}={value}" for name, value in settings.items())
    return f"#dots={dots}&input=x1&input=x2&class=-1&class=1{rest}"


class LabPage(Page):
    """The lab's page, on which each action waits for the circuit's answer."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.settle()

    def settle(self):
        self.driver.execute_script("return new Promise((done) => setTimeout(done, 30))")
        self.wait(lambda: self.one("body").get_attribute("aria-busy") == "false")

    def click(self, selector):
        super().click(selector)
        self.settle()

    def choose(self, selector, value):
        super().choose(selector, value)
        self.settle()

    def press(self, selector, *keys):
        self.one(selector).send_keys(*keys)
        self.settle()

    def type(self, *keys):
        """Press keys wherever the focus is at each one."""
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)
            self.settle()

    def fill(self, name, text):
        self.press(f"[name={name}]", CONTROL + "a" + CONTROL, text, ENTER)

    def drag(self, selector, right, down, by="mouse", start=(0, 0), clicks=1):
        """Drag from an element's middle, or from `start` pixels off it."""
        x, y = self.driver.execute_script(
            """arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2]""",
            self.one(selector),
        )
        first = {"type": "pointerMove", "x": round(x) + start[0], "y": round(y) + start[1]}
        move = {"type": "pointerMove", "origin": "pointer", "x": right // 2, "y": down // 2}
        press, release = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        pointer = {"type": "pointer", "id": by, "parameters": {"pointerType": by}}
        moves = [move, move] if right or down else []
        actions = [first, *[press, *moves, release] * clicks]
        self.driver.execute("actions", {"actions": [pointer | {"actions": actions}]})
        self.settle()

    def ask(self, topic, question):
        """Ask the page's own Python a question, and return its whole answer."""
        reply = self.driver.execute_script(
            """const [topic, body] = arguments;
            const map = JSON.parse(document.querySelector("[type=importmap]").textContent);
            return import(new URL(map.imports.transport, location).href).then(async ({ send }) => {
                let reply;
                do reply = await send(topic, body); while (JSON.parse(reply).working);
                return reply;
            })""",
            topic,
            json.dumps(question),
        )
        return json.loads(reply)

    def value(self, selector):
        return self.one(selector).get_attribute("value")

    def dots(self):
        return [handle.get_attribute("aria-label") for handle in self.all("#handles button")]

    def verdicts(self):
        return self.text("#learning .headline"), self.text("#agreement .headline")

    def units_on(self):
        return int(self.text("#lamps-count").split()[0])

    def registers(self):
        return [one.get_attribute("textContent") for one in self.all("#diagram .bits")]
