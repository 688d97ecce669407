"""The circuits that a board needs beside the machine: a serial link and a top level."""
