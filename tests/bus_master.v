// Lets a program on standard input be the master of module `TOP. Each line that it sends has an
// action and two numbers in hexadecimal, and is answered by a number and the level of `irq`:
//   0 OFFSET 0      reads a word
//   1 OFFSET WORD   writes it
//   2 LENGTH BYTES  sends a packet, and waits for its result
module master;
    reg clk = 0, reset = 1, writing = 0, reading = 0;
    reg [31:0] action, place;
    reg [1023:0] value, answer;
    wire [31:0] word;
    wire irq, done;
    always #1 clk = !clk;

`ifdef WISHBONE
    `TOP top(
        .clk(clk), .reset(reset), .irq(irq), .wb_cyc(writing || reading), .wb_stb(writing || reading),
        .wb_we(writing), .wb_sel(4'hf), .wb_adr(place[31:2]), .wb_dat_w(value[31:0]),
        .wb_dat_r(word), .wb_ack(done)
    );
`else
    reg address_taken = 0, word_taken = 0, sending = 0;
    wire awready, wready, arready, bvalid, rvalid, tready, answered;
    wire [1023:0] result;
    assign done = bvalid || rvalid;
    always @(posedge clk) begin
        address_taken <= !done && (address_taken || writing && awready || reading && arready);
        word_taken <= !done && (word_taken || writing && wready);
    end
    `TOP top(
        .clk(clk), .reset(reset), .irq(irq),
        .s_axil_awaddr(place), .s_axil_awprot(3'b0), .s_axil_awvalid(writing && !address_taken),
        .s_axil_awready(awready), .s_axil_wdata(value[31:0]), .s_axil_wstrb(4'hf),
        .s_axil_wvalid(writing && !word_taken), .s_axil_wready(wready), .s_axil_bvalid(bvalid),
        .s_axil_bready(1'b1), .s_axil_araddr(place), .s_axil_arprot(3'b0),
        .s_axil_arvalid(reading && !address_taken), .s_axil_arready(arready), .s_axil_rdata(word),
        .s_axil_rvalid(rvalid), .s_axil_rready(1'b1),
        .s_axis_tdata(value), .s_axis_tkeep({`BYTES{1'b1}}), .s_axis_tlast(place == `BYTES),
        .s_axis_tvalid(sending), .s_axis_tready(tready),
        .m_axis_tdata(result), .m_axis_tvalid(answered), .m_axis_tready(1'b1)
    );

    task send;
        begin
            for (place = place; place > 0; place = place - `BYTES) begin
                sending = 1;
                @(posedge clk) while (tready !== 1) @(posedge clk);
                @(negedge clk) sending = 0;
                value = value >> 8 * `BYTES;
            end
            @(posedge clk) while (answered !== 1) @(posedge clk);
            answer = result;
        end
    endtask
`endif

    initial begin
        repeat (2) @(negedge clk);
        reset = 0;
        while ($fscanf(32'h8000_0000, "%h %h %h", action, place, value) == 3) begin
            if (action < 2) begin
                {writing, reading} = action ? 2'b10 : 2'b01;
                @(posedge clk) while (done !== 1) @(posedge clk);
                answer = reading ? word : 0;
                @(negedge clk) {writing, reading} = 0;
            end
`ifndef WISHBONE
            else send;
`endif
            repeat (3) @(negedge clk);
            $display("%0h %0d", answer, irq);
            $fflush;
        end
        $finish;
    end
endmodule
