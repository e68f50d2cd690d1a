package procport.support;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The text forms of rows, {@code (1,"a b",)}, and of arrays, <code>{1,"a b",NULL}</code>. Null stands for NULL. */
public final class Literals {

    private static final Pattern PLAIN_FIELD = Pattern.compile("[^(),\"\\\\\\s]+");
    private static final Pattern PLAIN_ELEMENT = Pattern.compile("(?i)(?!null\\z)[^{},\"\\\\\\s]+");

    private Literals() {}

    public static List<String> splitRow(String literal) {
        if (literal == null) {
            return null;
        }
        String body = inside(literal, "(", ")", "record");
        List<String> fields = new ArrayList<>();
        for (int at = 0; at <= body.length(); at++) {
            StringBuilder field = new StringBuilder();
            int start = at;
            boolean quoted = false;
            for (; at < body.length() && (quoted || body.charAt(at) != ','); at++) {
                boolean escapes = body.charAt(at) == '\\' || (quoted && body.startsWith("\"\"", at));
                if (escapes && at + 1 < body.length()) {
                    field.append(body.charAt(++at));
                } else if (body.charAt(at) == '"') {
                    quoted = !quoted;
                } else {
                    field.append(body.charAt(at));
                }
            }
            if (quoted) {
                throw malformed("record", literal);
            }
            fields.add(at == start ? null : field.toString());
        }
        return fields;
    }

    /** The elements of an array of one dimension that starts at 1. */
    public static List<String> splitArray(String literal) {
        if (literal == null) {
            return null;
        }
        if (literal.matches("(?s)\\s*(\\[[-\\d:]+].*=.*|\\{\\s*\\{.*)")) {
            throw Errors.unsupported("An array with bounds or several dimensions");
        }
        String body = inside(literal, "{", "}", "array");
        List<String> elements = new ArrayList<>();
        for (int start = 0, end; start <= body.length() && !body.isBlank(); start = end + 1) {
            boolean quoted = false;
            for (end = start; end < body.length() && (quoted || body.charAt(end) != ','); end++) {
                quoted ^= body.charAt(end) == '"';
                end += body.charAt(end) == '\\' ? 1 : 0;
            }
            elements.add(element(body.substring(start, Math.min(end, body.length())), literal));
        }
        return elements;
    }

    static String joinRow(List<String> fields) {
        return fields.stream()
                .map(field -> field == null ? "" : quoted(field, PLAIN_FIELD, "\"\""))
                .collect(Collectors.joining(",", "(", ")"));
    }

    static String joinArray(List<String> elements) {
        return elements.stream()
                .map(element -> element == null ? "NULL" : quoted(element, PLAIN_ELEMENT, "\\\""))
                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String element(String written, String literal) {
        String text = written.replaceAll("^\\s+|(?<!\\\\)\\s+\\z", "");
        boolean isQuoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
        String content = isQuoted ? text.substring(1, text.length() - 1) : text;
        if (text.isEmpty() || !content.replaceAll("(?s)\\\\.", "").matches(isQuoted ? "[^\"\\\\]*" : "[^\"\\\\{}]*")) {
            throw malformed("array", literal);
        }
        return text.equalsIgnoreCase("NULL") ? null : content.replaceAll("(?s)\\\\(.)", "$1");
    }

    private static String quoted(String text, Pattern plain, String escapedQuote) {
        return plain.matcher(text).matches()
                ? text
                : '"' + text.replace("\\", "\\\\").replace("\"", escapedQuote) + '"';
    }

    private static String inside(String literal, String opening, String closing, String kind) {
        String text = literal.trim();
        if (!text.startsWith(opening) || !text.endsWith(closing)) {
            throw malformed(kind, literal);
        }
        return text.substring(1, text.length() - 1);
    }

    private static RoutineException malformed(String kind, String literal) {
        return new RoutineException("22P02", "malformed " + kind + " literal: \"" + literal + "\"");
    }
}
