`define IDLE 0
`define BIAS 1
`define FIRST 2
`define SECOND 3
`define UPDATE 4
