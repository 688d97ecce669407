// A perceptron with one multiplier and a state machine. Inputs are Q4.0, and the rate is 1.
module neuron_trainer #(parameter W = 6) (
    input clock,
    input rst_n,
    input go,
    input signed [3:0] in_a,
    input signed [3:0] in_b,
    input desired,
    output finished,
    output reg guess
);
    wire [2:0] phase;
    wire signed [W+4:0] net;

    sequencer steps (.clock(clock), .rst_n(rst_n), .go(go), .phase(phase), .finished(finished));
    datapath #(.W(W)) core (
        .clock(clock), .rst_n(rst_n), .phase(phase), .a(in_a), .b(in_b), .t(desired), .net(net)
    );

    always @(posedge clock) guess <= net > 0;
endmodule
