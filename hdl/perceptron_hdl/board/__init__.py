"""The circuits that an FPGA board adds to the perceptron: a serial link and a top level."""
