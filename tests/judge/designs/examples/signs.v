// A perceptron with a wire for each input: high is +1, and low is -1.
module signs(input clk, rst, go, y, input [1:0] x, output reg signed [4:0] b, w1, w2);
  wire signed [7:0] score = b + (x[0] ? w1 : -w1) + (x[1] ? w2 : -w2);

  function signed [4:0] nudged(input signed [4:0] w, input up);
    nudged = up ? (w == 15 ? w : w + 1) : (w == -16 ? w : w - 1);
  endfunction

  always @(posedge clk)
    if (rst) {b, w1, w2} <= 0;
    else if (go && (y ? score <= 0 : score >= 0)) begin
      b <= nudged(b, y);
      w1 <= nudged(w1, y == x[0]);
      w2 <= nudged(w2, y == x[1]);
    end
endmodule
