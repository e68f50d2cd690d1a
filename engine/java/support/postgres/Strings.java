package procport.support;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** The string functions. Positions count characters from 1, and NULL in gives NULL out. */
public final class Strings {

    private Strings() {}

    public static Integer length(String text) {
        return text == null ? null : text.codePointCount(0, text.length());
    }

    public static Integer octetLength(String text) {
        return text == null ? null : text.getBytes(StandardCharsets.UTF_8).length;
    }

    /** Letter by letter, so the length never changes. */
    public static String upper(String text) {
        return mapped(text, Character::toUpperCase);
    }

    public static String lower(String text) {
        return mapped(text, Character::toLowerCase);
    }

    public static String initcap(String text) {
        if (text == null) {
            return null;
        }
        StringBuilder result = new StringBuilder();
        boolean inWord = false;
        for (int letter : text.codePoints().toArray()) {
            result.appendCodePoint(inWord ? Character.toLowerCase(letter) : Character.toUpperCase(letter));
            inWord = Character.isAlphabetic(letter) || (letter >= '0' && letter <= '9');
        }
        return result.toString();
    }

    /** Blanks only: tabs and line ends stay. */
    public static String trim(String text) {
        return trim(text, " ");
    }

    public static String trim(String text, String characters) {
        return ltrim(rtrim(text, characters), characters);
    }

    public static String ltrim(String text) {
        return ltrim(text, " ");
    }

    public static String ltrim(String text, String characters) {
        if (text == null || characters == null) {
            return null;
        }
        int start = 0;
        while (start < text.length() && characters.indexOf(text.codePointAt(start)) >= 0) {
            start = text.offsetByCodePoints(start, 1);
        }
        return text.substring(start);
    }

    public static String rtrim(String text) {
        return rtrim(text, " ");
    }

    public static String rtrim(String text, String characters) {
        if (text == null || characters == null) {
            return null;
        }
        int end = text.length();
        while (end > 0 && characters.indexOf(text.codePointBefore(end)) >= 0) {
            end = text.offsetByCodePoints(end, -1);
        }
        return text.substring(0, end);
    }

    public static String lpad(String text, Integer length) {
        return lpad(text, length, " ");
    }

    /** Longer text is cut to the length. */
    public static String lpad(String text, Integer length, String fill) {
        return text == null || length == null || fill == null
                ? null
                : padding(text, length, fill) + slice(text, 0, length);
    }

    public static String rpad(String text, Integer length) {
        return rpad(text, length, " ");
    }

    public static String rpad(String text, Integer length, String fill) {
        return text == null || length == null || fill == null
                ? null
                : slice(text, 0, length) + padding(text, length, fill);
    }

    /** A negative count leaves out that many at the other end. */
    public static String left(String text, Integer count) {
        return text == null || count == null ? null : slice(text, 0, count < 0 ? length(text) + count : count);
    }

    public static String right(String text, Integer count) {
        return text == null || count == null
                ? null
                : slice(text, count < 0 ? -count : length(text) - count, text.length());
    }

    public static String substring(String text, Integer from) {
        return text == null || from == null ? null : slice(text, from - 1L, text.length());
    }

    public static String substring(String text, Integer from, Integer count) {
        return text == null || from == null || count == null ? null : slice(text, from - 1L, end(from, count));
    }

    public static String overlay(String text, String placing, Integer from) {
        return overlay(text, placing, from, length(placing));
    }

    public static String overlay(String text, String placing, Integer from, Integer count) {
        if (text == null || placing == null || from == null || count == null) {
            return null;
        }
        if (from <= 0) {
            throw negativeLength();
        }
        return slice(text, 0, from - 1) + placing + substring(text, Numbers.add(from, count));
    }

    /** 0 where the part is not found. */
    public static Integer strpos(String text, String part) {
        if (text == null || part == null) {
            return null;
        }
        int index = text.indexOf(part);
        return index < 0 ? 0 : text.codePointCount(0, index) + 1;
    }

    public static Boolean startsWith(String text, String prefix) {
        return text == null || prefix == null ? null : text.startsWith(prefix);
    }

    public static String replace(String text, String from, String to) {
        if (text == null || from == null || to == null) {
            return null;
        }
        return from.isEmpty() ? text : text.replace(from, to);
    }

    /** Swaps each character of {@code from} for its fellow in {@code to}, or drops it where there is none. */
    public static String translate(String text, String from, String to) {
        if (text == null || from == null || to == null) {
            return null;
        }
        StringBuilder result = new StringBuilder();
        text.codePoints().mapToObj(Character::toString).forEach(character -> {
            int position = strpos(from, character);
            result.append(position == 0 ? character : slice(to, position - 1, position));
        });
        return result.toString();
    }

    public static String repeat(String text, Integer times) {
        return text == null || times == null ? null : text.repeat(Math.max(times, 0));
    }

    public static String reverse(String text) {
        return text == null ? null : new StringBuilder(text).reverse().toString();
    }

    /** A negative position counts from the end; one past the parts gives the empty string. */
    public static String splitPart(String text, String delimiter, Integer position) {
        if (text == null || delimiter == null || position == null) {
            return null;
        }
        if (position == 0) {
            throw Errors.invalidParameter("field position must not be zero");
        }
        List<String> parts = split(text, delimiter);
        int index = position < 0 ? parts.size() + position : position - 1;
        return index >= 0 && index < parts.size() ? parts.get(index) : "";
    }

    public static Integer ascii(String text) {
        return text == null ? null : text.isEmpty() ? 0 : text.codePointAt(0);
    }

    public static String chr(Integer code) {
        if (code == null) {
            return null;
        } else if (code < 0) {
            throw Errors.invalidParameter("character number must be positive");
        } else if (code == 0) {
            throw new RoutineException("54000", "null character not permitted");
        } else if (code > Character.MAX_CODE_POINT) {
            throw new RoutineException("54000", "requested character too large for encoding: " + code);
        } else if (code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE) {
            throw new RoutineException("54000", "requested character not valid for encoding: " + code);
        }
        return Character.toString(code);
    }

    public static String toHex(Integer value) {
        return value == null ? null : Integer.toHexString(value);
    }

    public static String toHex(Long value) {
        return value == null ? null : Long.toHexString(value);
    }

    static List<String> split(String text, String delimiter) {
        return delimiter.isEmpty() ? List.of(text) : List.of(text.split(Pattern.quote(delimiter), -1));
    }

    /** The index, from 0, at which a substring ends. */
    static long end(int from, int count) {
        if (count < 0) {
            throw negativeLength();
        }
        return from - 1L + count;
    }

    private static RoutineException negativeLength() {
        return new RoutineException("22011", "negative substring length not allowed");
    }

    private static String slice(String text, long from, long to) {
        int start = (int) Math.max(0, Math.min(from, length(text)));
        int end = (int) Math.max(start, Math.min(to, length(text)));
        return text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end));
    }

    private static String padding(String text, int length, String fill) {
        int missing = Math.max(length, 0) - length(text);
        return missing <= 0 || fill.isEmpty() ? "" : slice(fill.repeat(missing / length(fill) + 1), 0, missing);
    }

    private static String mapped(String text, IntUnaryOperator mapping) {
        if (text == null) {
            return null;
        }
        int[] letters = text.codePoints().map(mapping).toArray();
        return new String(letters, 0, letters.length);
    }
}
