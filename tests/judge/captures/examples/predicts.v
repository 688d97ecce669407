// It only predicts, with the weights that the four dots give, in a pipeline of two clocks.
module predicts (
    input clk, in_valid,
    input signed [3:0] x1, x2,
    output reg out_valid = 0,
    output reg positive
);
    reg signed [9:0] p1, p2;
    reg valid = 0;
    always @(posedge clk) begin
        p1 <= -4 * x1;
        p2 <= 5 * x2;
        positive <= p1 + p2 - 1 > 0;
        {out_valid, valid} <= {valid, in_valid};
    end
endmodule

`ifdef BENCH
module tb;
    reg clk = 0, in_valid = 0;
    reg [7:0] both = 0;
    predicts dut (clk, in_valid, both[7:4], both[3:0], , );
    always #5 clk = !clk;
    initial begin
        $dumpfile("wave.vcd");
        $dumpvars;
        @(posedge clk) in_valid <= 1;
        repeat (255) @(posedge clk) both <= both + 1;
        @(posedge clk) in_valid <= 0;
        repeat (4) @(posedge clk);
        $finish;
    end
endmodule
`endif
