library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

package kinds is
    type samples is array (natural range <>) of signed(3 downto 0);
end package;

library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity cell is
    generic (LIMIT: positive);
    port (clk, nreset: in std_logic; move, up: in boolean; x: in signed(3 downto 0); w: out integer := 0);
end;

architecture rtl of cell is
    signal held: signed(5 downto 0) := (others => '0');

    function clamp(value: integer) return integer is
    begin
        return maximum(-LIMIT - 1, minimum(LIMIT, value));
    end;
begin
    w <= to_integer(held);

    process (clk, nreset)
    begin
        if nreset = '0' then
            held <= (others => '0');
        elsif rising_edge(clk) and move then
            if up then
                held <= to_signed(clamp(to_integer(held) + to_integer(x)), 6);
            else
                held <= to_signed(clamp(to_integer(held) - to_integer(x)), 6);
            end if;
        end if;
    end process;
end;
