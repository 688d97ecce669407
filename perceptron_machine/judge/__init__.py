"""The judge gives someone else's work a verdict: a design in HDL, a capture or a table.

All of them take one path. A source becomes observed `steps`, the `scoreboard` holds those against
the model, and a `verdict` comes out, which `wording` puts into sentences.

`tables/`     reads a table or a log of training steps.
`captures/`   watches a design through a waveform, or a logic analyser's file.
`designs/`    drives a whole perceptron, and `blocks/` one block of it.
`diffing/`    sets one record beside another, which serves as its answer key.
`sources`     opens a file as whichever of those records it holds, and `words` reads its numbers.
`ports/`      holds port maps, which say what each port or signal is for.
`user_rtl/`   finds a user's HDL files, and compiles them with the benches in `templates/`.
`slips/`      lists the known mistakes.
"""
