// One sample a clock. Inputs are Q3.1, weights Q5.1, and the rate is a half.
module my_perceptron (
    input clk,
    input rst_n,
    input signed [3:0] x1,
    input signed [3:0] x2,
    input y,
    input train,
    output reg signed [5:0] b,
    output reg signed [5:0] w1,
    output reg signed [5:0] w2,
    output fires
);
    wire signed [11:0] net = b * 2 + w1 * x1 + w2 * x2;
    wire wrong = y ? net <= 0 : net >= 0;
    assign fires = net > 0;

    function signed [5:0] moved(input signed [5:0] w, input signed [3:0] x);
        integer step, sum;
        begin
            step = (x + 1) >>> 1;
            sum = y ? w + step : w - step;
            moved = sum > 31 ? 31 : sum < -32 ? -32 : sum;
        end
    endfunction

    always @(posedge clk)
        if (!rst_n) {b, w1, w2} <= 0;
        else if (train && wrong) begin
            b <= moved(b, 2);
            w1 <= moved(w1, x1);
            w2 <= moved(w2, x2);
        end
endmodule
