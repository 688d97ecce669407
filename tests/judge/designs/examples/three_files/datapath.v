`include "phases.vh"

module datapath #(parameter W = 6) (
    input clock,
    input rst_n,
    input [2:0] phase,
    input signed [3:0] a,
    input signed [3:0] b,
    input t,
    output reg signed [W+4:0] net
);
    localparam TOP = 2 ** (W - 1) - 1;
    reg signed [W-1:0] w [0:2];
    wire signed [3:0] x = phase == `FIRST ? a : b;
    wire signed [W-1:0] weight = phase == `FIRST ? w[1] : w[2];

    function integer clamp(input integer value);
        clamp = value > TOP ? TOP : value < -TOP - 1 ? -TOP - 1 : value;
    endfunction

    always @(posedge clock or negedge rst_n)
        if (!rst_n) begin
            w[0] <= 0;
            w[1] <= 0;
            w[2] <= 0;
        end else
            case (phase)
                `BIAS: net <= w[0];
                `FIRST, `SECOND: net <= net + weight * x;
                `UPDATE: if (t ? net <= 0 : net >= 0) begin
                    w[0] <= clamp(t ? w[0] + 1 : w[0] - 1);
                    w[1] <= clamp(t ? w[1] + a : w[1] - a);
                    w[2] <= clamp(t ? w[2] + b : w[2] - b);
                end
            endcase
endmodule
