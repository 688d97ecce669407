"""What a board needs beside the machine: a trainer, a serial link and a top level."""
