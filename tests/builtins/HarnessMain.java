package procport.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** The Java half of harness.py: a line of inputs in, a line of outcomes out. */
final class HarnessMain {

    static final Object NO_SUCH_FORM = new Object();

    interface Group {
        Object run(int probe, int form, Object[] row);
    }

    private HarnessMain() {}

    static void serve(int groupSize, Function<Object, String> show, List<Group> groups) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintWriter out = new PrintWriter(System.out, false, UTF_8);
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            String[] cells = line.split("\t");
            int probe = Integer.parseInt(cells[0]);
            Object[] row = Arrays.stream(cells).skip(1).map(HarnessMain::decode).toArray();
            // Only form 0 takes NULL inputs.
            int forms = Arrays.asList(row).contains(null) ? 1 : 3;
            for (int form = 0; form < forms; form++) {
                String answer;
                try {
                    Object value = groups.get(probe / groupSize).run(probe % groupSize, form, row);
                    if (value == NO_SUCH_FORM) {
                        break;
                    }
                    answer = value == null ? "null" : hex(show.apply(value));
                } catch (RoutineException e) {
                    answer = e.getSqlState() + ":" + e.getErrorCode() + ":" + hex(e.getMessage());
                } catch (RuntimeException e) {
                    answer = "java:0:" + hex(e.toString());
                }
                out.print(form == 0 ? answer : "\t" + answer);
            }
            out.println();
        }
        out.flush();
    }

    /** Plain decimals with their scale, bytes in hex, and ISO times with a space and no trailing zeros. */
    static String show(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        if (value instanceof LocalDateTime moment) {
            return moment.toLocalDate() + " " + show(moment.toLocalTime());
        }
        return value instanceof LocalTime time ? DateTimeFormatter.ISO_LOCAL_TIME.format(time) : value.toString();
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    private static Object decode(String cell) {
        int colon = cell.indexOf(':');
        String text = new String(HexFormat.of().parseHex(cell.substring(colon + 1)), UTF_8);
        return switch (cell.substring(0, colon)) {
            case "null" -> null;
            case "Boolean" -> Boolean.valueOf(text);
            case "Integer" -> Integer.valueOf(text);
            case "Long" -> Long.valueOf(text);
            case "BigDecimal" -> new BigDecimal(text);
            case "Float" -> Float.valueOf(text);
            case "Double" -> Double.valueOf(text);
            case "byte[]" -> HexFormat.of().parseHex(text);
            case "LocalDate" -> LocalDate.parse(text);
            case "LocalTime" -> LocalTime.parse(text);
            case "LocalDateTime" -> LocalDateTime.parse(text);
            case "OffsetDateTime" -> OffsetDateTime.parse(text);
            case "UUID" -> UUID.fromString(text);
            case "List" ->
                text.isEmpty()
                        ? List.of()
                        : Arrays.stream(text.split(","))
                                .map(HarnessMain::decode)
                                .toList();
            default -> text;
        };
    }
}
