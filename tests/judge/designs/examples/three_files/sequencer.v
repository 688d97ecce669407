`include "phases.vh"

module sequencer (input clock, input rst_n, input go, output reg [2:0] phase, output finished);
    assign finished = phase == `IDLE;

    always @(posedge clock or negedge rst_n)
        if (!rst_n) phase <= `IDLE;
        else if (phase == `UPDATE) phase <= `IDLE;
        else if (go || phase != `IDLE) phase <= phase + 1;
endmodule
