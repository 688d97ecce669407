// A small computer: a PicoRV32, its RAM, a serial output and the perceptron, on one Wishbone bus.
//
//   0x0000_0000  RAM, which wakes up holding firmware.hex
//   0x1000_0000  The perceptron's registers
//   0x2000_0000  A write sends its low byte on the serial line
module system #(
    parameter RAM_WORDS = 4096,
    parameter PERCEPTRON_ADDRESS_BITS = 8,  // The width of its wb_adr
    parameter CLOCKS_PER_BIT = 217          // 115,200 baud at 25 MHz
) (
    input  wire clk,
    output wire tx,
    output wire halted,     // The firmware has ended, or has crashed
    output wire wifi_gpio0  // Left to float, this pin lets a ULX3S's ESP32 restart the board
);
    assign wifi_gpio0 = 1;

    reg [3:0] waking = 0;
    wire reset = waking != 15;
    always @(posedge clk) if (reset) waking <= waking + 1;

    wire cyc, stb, we, ack;
    wire [3:0] sel;
    wire [31:0] address, written, read;

    picorv32_wb #(
        .BARREL_SHIFTER(1),
        .ENABLE_FAST_MUL(1),
        .ENABLE_DIV(1),
        .ENABLE_COUNTERS64(0)
    ) processor (
        .wb_clk_i(clk), .wb_rst_i(reset), .trap(halted),
        .wbm_cyc_o(cyc), .wbm_stb_o(stb), .wbm_we_o(we), .wbm_sel_o(sel), .wbm_ack_i(ack),
        .wbm_adr_o(address), .wbm_dat_o(written), .wbm_dat_i(read),
        .irq(32'b0), .pcpi_wr(1'b0), .pcpi_rd(32'b0), .pcpi_wait(1'b0), .pcpi_ready(1'b0)
    );

    wire to_serial = address[29];
    wire to_perceptron = address[28] && !to_serial;
    wire to_ram = !to_perceptron && !to_serial;

    wire ram_ack, perceptron_ack, serial_ack;
    wire [31:0] from_ram, from_perceptron;
    assign ack = ram_ack || perceptron_ack || serial_ack;
    assign read = to_perceptron ? from_perceptron : from_ram;

    perceptron_wishbone perceptron (
        .clk(clk), .reset(reset),
        .wb_cyc(cyc), .wb_stb(stb && to_perceptron), .wb_we(we),
        .wb_adr(address[2 +: PERCEPTRON_ADDRESS_BITS]),
        .wb_sel(sel), .wb_dat_w(written), .wb_dat_r(from_perceptron), .wb_ack(perceptron_ack),
        .irq()
    );

    ram #(.WORDS(RAM_WORDS)) memory (
        .clk(clk), .stb(stb && to_ram), .we(we), .sel(sel), .address(address[2 +: $clog2(RAM_WORDS)]),
        .written(written), .read(from_ram), .ack(ram_ack)
    );

    serial_output #(.CLOCKS_PER_BIT(CLOCKS_PER_BIT)) serial (
        .clk(clk), .stb(stb && to_serial), .data(written[7:0]), .ack(serial_ack), .tx(tx)
    );
endmodule

module ram #(
    parameter WORDS = 4096
) (
    input  wire                     clk, stb, we,
    input  wire [3:0]               sel,
    input  wire [$clog2(WORDS)-1:0] address,
    input  wire [31:0]              written,
    output reg  [31:0]              read,
    output reg                      ack = 0
);
    reg [31:0] words[0:WORDS-1];
    initial $readmemh("firmware.hex", words);

    integer lane;
    always @(posedge clk) begin
        ack <= stb && !ack;
        read <= words[address];
        for (lane = 0; lane < 4; lane = lane + 1)
            if (stb && we && sel[lane]) words[address][8*lane +: 8] <= written[8*lane +: 8];
    end
endmodule

// Sends a start bit, eight data bits and a stop bit. The write is answered once all have gone.
module serial_output #(
    parameter CLOCKS_PER_BIT = 217
) (
    input  wire       clk, stb,
    input  wire [7:0] data,
    output reg        ack = 0,
    output reg        tx = 1
);
    wire [9:0] frame = {1'b1, data, 1'b0};
    reg [3:0] place = 0;
    reg [15:0] clocks = 0;

    always @(posedge clk) begin
        ack <= 0;
        if (stb && !ack) begin
            tx <= frame[place];
            clocks <= clocks + 1;
            if (clocks == CLOCKS_PER_BIT - 1) begin
                clocks <= 0;
                place <= place == 9 ? 0 : place + 1;
                ack <= place == 9;
            end
        end
    end
endmodule
