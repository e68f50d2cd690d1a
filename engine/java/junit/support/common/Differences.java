package procport.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Says, a line at a time, how an outcome differs from the recorded one. */
final class Differences {

    /** Stands in a case file for what is not the same from run to run, and matches anything. */
    static final Object VARIES = new Word("<varies>");

    private static final Object ABSENT = new Word("nothing");
    private static final int ROWS_SHOWN = 5;

    private final List<String> lines = new ArrayList<>();

    private record Word(String text) {
        @Override
        public String toString() {
            return text;
        }
    }

    private Differences() {}

    static List<String> between(Section expected, Section actual) {
        Differences found = new Differences();
        if (expected.has("error") || actual.has("error")) {
            found.errors(expected.section("error"), actual.section("error"));
        } else {
            found.values("the result", "returns", expected, actual);
            for (String name : keysOf(expected.section("out"), actual.section("out"))) {
                found.values("OUT " + name, name, expected.section("out"), actual.section("out"));
            }
            found.resultSets(expected.sections("result_sets"), actual.list("result_sets"));
        }
        found.tables(byTable(expected), byTable(actual));
        return found.lines;
    }

    private void errors(Section expected, Section actual) {
        boolean same = Objects.equals(expected.get("sqlstate"), actual.get("sqlstate"))
                && (!expected.has("message") || matches(expected.get("message"), actual.get("message")))
                && (!expected.has("naming")
                        || actual.get("server").equals(false)
                        || actual.text("message").contains(expected.text("naming")));
        if (!same) {
            lines.add("expected " + ending(expected) + ", but got " + ending(actual));
        }
    }

    private static String ending(Section error) {
        if (!error.has("sqlstate")) {
            return "no error";
        }
        String words = error.has("message") ? " " + shown(error.get("message")) : "";
        return "error " + error.get("sqlstate") + words + (error.has("naming") ? " on " + error.get("naming") : "");
    }

    private void values(String what, String key, Section expected, Section actual) {
        value(what, expected.has(key) ? expected.get(key) : ABSENT, actual.has(key) ? actual.get(key) : ABSENT);
    }

    private void value(String what, Object expected, Object actual) {
        if (!matches(expected, actual)) {
            lines.add(contrast(what, expected, actual));
        }
    }

    private void resultSets(List<Section> expected, List<?> actual) {
        value("the number of result sets", expected.size(), actual.size());
        for (int at = 0; at < Math.min(expected.size(), actual.size()); at++) {
            String what = "result set " + (at + 1);
            boolean ordered = expected.get(at).has("rows");
            List<?> recorded = expected.get(at).list(ordered ? "rows" : "rows_in_any_order");
            List<?> rows = (List<?>) actual.get(at);
            if (rows(what, recorded, rows) && ordered) {
                value("the order of " + what, recorded, rows);
            }
        }
    }

    private void tables(Section expected, Section actual) {
        for (String table : keysOf(expected, actual)) {
            for (String change : List.of("removed", "added")) {
                List<?> recorded = expected.section(table).list(change);
                List<?> rows = actual.section(table).list(change);
                rows("rows " + change + " in " + table, recorded, rows);
            }
        }
    }

    /** Whether they are the same rows in any order. */
    private boolean rows(String what, List<?> expected, List<?> actual) {
        // For each actual row, the place of the expected row that it is paired with.
        int[] partners = new int[actual.size()];
        Arrays.fill(partners, -1);
        List<?> missing = IntStream.range(0, expected.size())
                .filter(at -> !pair(at, expected, actual, partners, new boolean[actual.size()]))
                .mapToObj(expected::get)
                .toList();
        List<Object> extra = IntStream.range(0, actual.size())
                .filter(at -> partners[at] < 0)
                .mapToObj(actual::get)
                .collect(Collectors.toCollection(ArrayList::new));
        List<String> found = new ArrayList<>();
        for (Object row : missing) {
            Object nearest = extra.stream()
                    .filter(other -> columns(other).size() == columns(row).size())
                    .min(Comparator.comparing(
                            other -> differingColumns(row, other).size()))
                    .orElse(null);
            if (extra.remove(nearest)) {
                found.add(what + ": " + String.join("; ", differingColumns(row, nearest)) + ", in " + shown(nearest));
            } else {
                found.add(what + ": missing " + shown(row));
            }
        }
        extra.forEach(row -> found.add(what + ": unexpected " + shown(row)));
        found.stream().limit(ROWS_SHOWN).forEach(lines::add);
        if (found.size() > ROWS_SHOWN) {
            lines.add(what + ": " + (found.size() - ROWS_SHOWN) + " more rows differ");
        }
        return found.isEmpty();
    }

    private static List<String> differingColumns(Object expected, Object actual) {
        List<?> left = columns(expected);
        List<?> right = columns(actual);
        List<?> names = actual instanceof Map<?, ?> row ? List.copyOf(row.keySet()) : null;
        return IntStream.range(0, left.size())
                .filter(at -> !matches(left.get(at), right.get(at)))
                .mapToObj(at ->
                        contrast(names == null ? "column " + (at + 1) : names.get(at), left.get(at), right.get(at)))
                .toList();
    }

    private static String contrast(Object what, Object expected, Object actual) {
        return what + " should be " + shown(expected) + " but is " + shown(actual);
    }

    /** A row with a value that varies may fit several, so it gives up its partner if it can find another. */
    private static boolean pair(int row, List<?> expected, List<?> actual, int[] partners, boolean[] tried) {
        for (int at = 0; at < actual.size(); at++) {
            if (!tried[at] && matches(expected.get(row), actual.get(at))) {
                tried[at] = true;
                if (partners[at] < 0 || pair(partners[at], expected, actual, partners, tried)) {
                    partners[at] = row;
                    return true;
                }
            }
        }
        return false;
    }

    /** A row's columns are compared in their order; their names are for the reader. */
    private static boolean matches(Object expected, Object actual) {
        if (expected == VARIES) {
            return actual != ABSENT;
        }
        List<?> left = columns(expected);
        List<?> right = columns(actual);
        if (left != null && right != null) {
            return left.size() == right.size()
                    && IntStream.range(0, left.size()).allMatch(at -> matches(left.get(at), right.get(at)));
        }
        return Objects.equals(expected, actual);
    }

    /** Null for a single value. */
    private static List<?> columns(Object value) {
        if (value instanceof Map<?, ?> row) {
            return new ArrayList<>(row.values());
        }
        return value instanceof List<?> list ? list : null;
    }

    private static String shown(Object value) {
        if (value instanceof Map<?, ?> row) {
            return row.entrySet().stream()
                    .map(column -> column.getKey() + ": " + shown(column.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Differences::shown).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String text && !text.matches("-?[\\d.]+") ? Values.quoted(text) : String.valueOf(value);
    }

    private static Section byTable(Section outcome) {
        Map<String, Object> tables = new TreeMap<>(Server.TABLE_NAMES);
        tables.putAll(outcome.section("tables").entries());
        return new Section(tables);
    }

    private static Set<String> keysOf(Section expected, Section actual) {
        Set<String> keys = new LinkedHashSet<>(expected.entries().keySet());
        actual.entries().keySet().stream().filter(key -> !expected.has(key)).forEach(keys::add);
        return keys;
    }
}
