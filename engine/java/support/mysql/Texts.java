package procport.support;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** MySQL's string functions. NULL in gives NULL out, and positions count characters from 1. */
public final class Texts {

    /** The server's default max_allowed_packet, which limits the length of a result. */
    private static final int MAX_BYTES = 64 * 1024 * 1024;

    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("HH:mm:ss");
    private static final DateTimeFormatter MICROSECONDS = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS");

    private Texts() {}

    /** Any value as the server writes it. */
    public static String text(Object value) {
        Object plain = DateText.modern(value);
        if (plain instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (plain instanceof Double number) {
            return NumberText.write(number);
        } else if (plain instanceof Float number) {
            return NumberText.write(number);
        } else if (plain instanceof Boolean flag) {
            return flag ? "1" : "0";
        } else if (plain instanceof LocalDateTime moment) {
            return moment.toLocalDate() + " " + text(moment.toLocalTime());
        } else if (plain instanceof LocalTime time) {
            return time.format(time.getNano() == 0 ? SECONDS : MICROSECONDS);
        } else if (plain instanceof byte[] bytes) {
            return decode(bytes);
        }
        return plain == null ? null : plain.toString();
    }

    /** NULL if any part is. */
    public static String concat(Object... parts) {
        return Arrays.asList(parts).contains(null) ? null : concatWs("", parts);
    }

    /** Leaves out the parts that are NULL. */
    public static String concatWs(String separator, Object... parts) {
        if (separator == null) {
            return null;
        }
        return Arrays.stream(parts).filter(Objects::nonNull).map(Texts::text).collect(Collectors.joining(separator));
    }

    /** LENGTH, which counts bytes. */
    public static Integer byteLength(Object value) {
        return value == null ? null : TextCasts.toBytes(value).length;
    }

    public static Integer charLength(String text) {
        return text == null ? null : text.codePointCount(0, text.length());
    }

    public static String upper(String text) {
        return mapCharacters(text, Character::toUpperCase);
    }

    public static String lower(String text) {
        return mapCharacters(text, Character::toLowerCase);
    }

    public static String left(String text, Number length) {
        return substring(text, 1, length);
    }

    public static String right(String text, Number length) {
        if (text == null || length == null) {
            return null;
        }
        return slice(text, (long) charLength(text) - Casts.count(length), Integer.MAX_VALUE);
    }

    public static String substring(String text, Number from) {
        return substring(text, from, Integer.MAX_VALUE);
    }

    /** A negative position counts from the end, and position 0 gives an empty text. */
    public static String substring(String text, Number from, Number length) {
        if (text == null || from == null || length == null) {
            return null;
        }
        int position = Casts.count(from);
        long start = position < 0 ? charLength(text) + position : position - 1;
        return start < 0 ? "" : slice(text, start, start + Casts.count(length));
    }

    /** What comes before that many delimiters or, for a negative count, after that many from the end. */
    public static String substringIndex(String text, String delimiter, Number count) {
        if (text == null || delimiter == null || count == null) {
            return null;
        }
        int wanted = Casts.count(count);
        if (wanted == 0 || delimiter.isEmpty()) {
            return "";
        }
        String[] parts = text.split(Pattern.quote(delimiter), -1);
        int kept = Math.min(Math.abs(wanted), parts.length);
        int first = wanted > 0 ? 0 : parts.length - kept;
        return String.join(delimiter, Arrays.copyOfRange(parts, first, first + kept));
    }

    /** Removes spaces, and no other white space. */
    public static String trim(String text) {
        return trim(text, " ");
    }

    public static String trim(String text, String padding) {
        return rtrim(ltrim(text, padding), padding);
    }

    public static String ltrim(String text) {
        return ltrim(text, " ");
    }

    public static String ltrim(String text, String padding) {
        if (text == null || padding == null) {
            return null;
        }
        int start = 0;
        while (!padding.isEmpty() && text.startsWith(padding, start)) {
            start += padding.length();
        }
        return text.substring(start);
    }

    public static String rtrim(String text) {
        return rtrim(text, " ");
    }

    public static String rtrim(String text, String padding) {
        if (text == null || padding == null) {
            return null;
        }
        int end = text.length();
        while (!padding.isEmpty() && text.startsWith(padding, end - padding.length())) {
            end -= padding.length();
        }
        return text.substring(0, end);
    }

    /** A text that is too long is cut; a negative length gives NULL. */
    public static String lpad(String text, Number length, String padding) {
        return pad(text, length, padding, true);
    }

    public static String rpad(String text, Number length, String padding) {
        return pad(text, length, padding, false);
    }

    /** Letter case matters here, whatever the collation. */
    public static String replace(String text, String from, String to) {
        if (text == null || from == null || to == null) {
            return null;
        }
        return from.isEmpty() ? text : text.replace(from, to);
    }

    /** INSERT: puts the replacement in place of that many characters. */
    public static String overlay(String text, Number from, Number length, String replacement) {
        if (text == null || from == null || length == null || replacement == null) {
            return null;
        }
        long start = Casts.count(from) - 1L;
        if (start < 0 || start > charLength(text) || start >= byteLength(text)) {
            return text;
        }
        long end = Casts.count(length) < 0 ? Integer.MAX_VALUE : start + Casts.count(length);
        return slice(text, 0, start) + replacement + slice(text, end, Integer.MAX_VALUE);
    }

    public static String repeat(String text, Number count) {
        if (text == null || count == null) {
            return null;
        }
        int times = Math.max(Casts.count(count), 0);
        checkSize((long) byteLength(text) * times, "repeat");
        return text.repeat(times);
    }

    public static String reverse(String text) {
        return text == null ? null : new StringBuilder(text).reverse().toString();
    }

    /** The first byte, or 0 for an empty text. */
    public static Integer ascii(String text) {
        if (text == null) {
            return null;
        }
        return text.isEmpty() ? 0 : Byte.toUnsignedInt(TextCasts.toBytes(text)[0]);
    }

    /** The choice at that position, or NULL if there is none. */
    public static String elt(Number position, String... choices) {
        int index = position == null ? 0 : Casts.count(position);
        return index < 1 || index > choices.length ? null : choices[index - 1];
    }

    /** The text as an SQL literal; NULL gives the word NULL. */
    public static String quote(String text) {
        if (text == null) {
            return "NULL";
        }
        return "'"
                + text.replace("\\", "\\\\")
                        .replace("'", "\\'")
                        .replace("\0", "\\0")
                        .replace("\032", "\\Z") + "'";
    }

    private static String pad(String text, Number length, String padding, boolean onLeft) {
        if (text == null || length == null || padding == null || Casts.count(length) < 0) {
            return null;
        }
        int missing = Casts.count(length) - charLength(text);
        if (missing <= 0) {
            return left(text, length);
        }
        checkSize(4L * Casts.count(length), onLeft ? "lpad" : "rpad");
        if (padding.isEmpty()) {
            return "";
        }
        String fill = left(padding.repeat(missing / charLength(padding) + 1), missing);
        return onLeft ? fill + text : text + fill;
    }

    private static void checkSize(long bytes, String function) {
        if (bytes > MAX_BYTES) {
            throw new RoutineException(
                    "HY000",
                    1301,
                    "Result of " + function + "() was larger than max_allowed_packet (" + MAX_BYTES + ") - truncated");
        }
    }

    private static String slice(String text, long start, long end) {
        int from = (int) Math.max(0, Math.min(start, charLength(text)));
        int to = (int) Math.max(from, Math.min(end, charLength(text)));
        return text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to));
    }

    private static String mapCharacters(String text, IntUnaryOperator change) {
        if (text == null) {
            return null;
        }
        int[] changed = text.codePoints().map(change).toArray();
        return new String(changed, 0, changed.length);
    }

    private static String decode(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException notText) {
            throw new RoutineException("HY000", 1366, "Incorrect string value");
        }
    }
}
