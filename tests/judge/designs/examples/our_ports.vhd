-- Our ports, as plain vectors, for two Q4.0 inputs and Q8.0 weights at rate 1.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity perceptron is
    port (
        clk, reset, sample_valid, sample_target, sample_learn, result_ready: in std_logic;
        weight_valid, weight_write: in std_logic;
        sample_data, weight_data: in std_logic_vector(7 downto 0);
        weight_address: in std_logic_vector(1 downto 0);
        sample_ready, result_valid, weight_ready, weight_done: out std_logic;
        result_prediction, result_corrected, result_overflow: out std_logic;
        result_score: out std_logic_vector(12 downto 0);
        weight_value: out std_logic_vector(7 downto 0)
    );
end;

architecture plain of perceptron is
begin
    weight_ready <= '1';
    sample_ready <= not weight_valid and (not result_valid or result_ready);

    process (clk)
        variable w, x: integer_vector(0 to 3) := (others => 0);
        variable score, y, sum: integer;
    begin
        if rising_edge(clk) then
            weight_done <= weight_valid and not weight_write;
            if weight_valid = '1' and weight_write = '1' then
                w(to_integer(unsigned(weight_address))) := to_integer(signed(weight_data));
            end if;
            weight_value <= std_logic_vector(to_signed(w(to_integer(unsigned(weight_address))), 8));
            if result_ready = '1' then
                result_valid <= '0';
            end if;
            if sample_valid = '1' and sample_ready = '1' then
                x := (1, to_integer(signed(sample_data(3 downto 0))), to_integer(signed(sample_data(7 downto 4))), 0);
                y := 1 when sample_target = '1' else -1;
                score := w(0) + w(1) * x(1) + w(2) * x(2);
                result_score <= std_logic_vector(to_signed(score, 13));
                result_prediction <= '1' when score > 0 else '0';
                result_valid <= '1';
                result_corrected <= '0';
                result_overflow <= '0';
                if sample_learn = '1' and y * score <= 0 then
                    result_corrected <= '1';
                    for j in 0 to 2 loop
                        sum := w(j) + y * x(j);
                        w(j) := maximum(-128, minimum(127, sum));
                        if w(j) /= sum then
                            result_overflow <= '1';
                        end if;
                    end loop;
                end if;
            end if;
            if reset = '1' then
                w := (others => 0);
                result_valid <= '0';
                weight_done <= '0';
            end if;
        end if;
    end process;
end;
