"""Watching a design that we do not drive, through a capture of its signals.

`capture`    finds signals by name, and gives their values at each clock.
`vcd`        reads a waveform, and `columns` a logic analyser's CSV, or any table of signals.
`monitor`    follows the handshakes that a port map names, and gives the observed steps.
`setup`      completes that map, and finds the design's formats.
`replaying`  holds the steps against the model.
"""
