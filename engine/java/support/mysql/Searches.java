package procport.support;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL's ways to look for a text in another. Without a {@link Collation}, letter case and accents do not count. */
public final class Searches {

    private static final int REGEXP_FLAGS = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS;

    private Searches() {}

    public static Boolean like(String text, String pattern) {
        return like(Collation.AI_CI, text, pattern);
    }

    public static Boolean like(String text, String pattern, String escape) {
        return like(Collation.AI_CI, text, pattern, escape);
    }

    public static Boolean like(Collation collation, String text, String pattern) {
        return like(collation, text, pattern, "\\");
    }

    /** LIKE goes character by character, so trailing spaces always count. */
    public static Boolean like(Collation collation, String text, String pattern, String escape) {
        if (text == null || pattern == null) {
            return null;
        }
        int[][] characters = text.codePoints()
                .mapToObj(Character::toString)
                .map(collation::weights)
                .toArray(int[][]::new);
        String[] signs = pattern.codePoints().mapToObj(Character::toString).toArray(String[]::new);
        // For each length, whether the pattern so far matches that much of the text.
        boolean[] matched = new boolean[characters.length + 1];
        matched[0] = true;
        for (int at = 0; at < signs.length; at++) {
            boolean escaped = signs[at].equals(escape) && at + 1 < signs.length;
            String sign = signs[escaped ? ++at : at];
            boolean anyRun = !escaped && sign.equals("%");
            boolean anyOne = !escaped && sign.equals("_");
            int[] wanted = collation.weights(sign);
            boolean[] next = new boolean[matched.length];
            next[0] = anyRun && matched[0];
            for (int length = 1; length < next.length; length++) {
                next[length] = anyRun
                        ? matched[length] || next[length - 1]
                        : matched[length - 1] && (anyOne || Arrays.equals(characters[length - 1], wanted));
            }
            matched = next;
        }
        return matched[characters.length];
    }

    public static Boolean regexp(String text, String pattern) {
        return text == null ? null : matcher(text, pattern).find();
    }

    public static String regexpReplace(String text, String pattern, String replacement) {
        return text == null ? null : matcher(text, pattern).replaceAll(replacement);
    }

    /** The first match, or NULL if there is none. */
    public static String regexpSubstr(String text, String pattern) {
        if (text == null) {
            return null;
        }
        Matcher matcher = matcher(text, pattern);
        return matcher.find() ? matcher.group() : null;
    }

    public static Integer locate(String wanted, String text) {
        return locate(wanted, text, 1);
    }

    public static Integer locate(String wanted, String text, Number from) {
        return locate(Collation.AI_CI, wanted, text, from);
    }

    public static Integer locate(Collation collation, String wanted, String text) {
        return locate(collation, wanted, text, 1);
    }

    /** The position from 1, or 0. The server tries only stretches of as many bytes, so it finds no "a" in "á". */
    public static Integer locate(Collation collation, String wanted, String text, Number from) {
        if (wanted == null || text == null || from == null) {
            return null;
        }
        int first = Casts.count(from);
        if (first < 1 || first > Texts.charLength(text) + 1) {
            return 0;
        }
        if (wanted.isEmpty()) {
            return Texts.byteLength(Texts.left(text, first - 1)) + 1;
        }
        int[] characters = text.codePoints().toArray();
        int[] weights = collation.weights(wanted);
        int size = Texts.byteLength(wanted);
        for (int start = first - 1; start < characters.length; start++) {
            int end = start;
            int bytes = 0;
            while (bytes < size && end < characters.length) {
                bytes += Texts.byteLength(Character.toString(characters[end++]));
            }
            // The Unicode collations overlook a character that the stretch cuts in two.
            boolean dropsLast = bytes > size && (collation == Collation.AI_CI || collation == Collation.UNICODE_CI);
            String stretch = new String(characters, start, end - start - (dropsLast ? 1 : 0));
            if ((bytes == size || dropsLast) && Arrays.equals(collation.weights(stretch), weights)) {
                return start + 1;
            }
        }
        return 0;
    }

    public static Integer instr(String text, String wanted) {
        return locate(wanted, text);
    }

    public static Integer instr(Collation collation, String text, String wanted) {
        return locate(collation, wanted, text);
    }

    public static Integer findInSet(String wanted, String list) {
        return findInSet(Collation.AI_CI, wanted, list);
    }

    /** The position from 1 in a list that commas separate, or 0. */
    public static Integer findInSet(Collation collation, String wanted, String list) {
        if (wanted == null || list == null) {
            return null;
        }
        if (list.isEmpty() || Texts.byteLength(list) < Texts.byteLength(wanted)) {
            return 0;
        }
        String[] items = list.split(",", -1);
        for (int index = 0; index < items.length; index++) {
            if (Arrays.equals(collation.weights(items[index]), collation.weights(wanted))) {
                return index + 1;
            }
        }
        return 0;
    }

    /** The position from 1 of the first equal choice, or 0, also for NULL. */
    @SafeVarargs
    public static <T> Integer field(T wanted, T... choices) {
        for (int index = 0; index < choices.length; index++) {
            if (Compare.equal(wanted, choices[index])) {
                return index + 1;
            }
        }
        return 0;
    }

    private static Matcher matcher(String text, String pattern) {
        return Pattern.compile(pattern, REGEXP_FLAGS).matcher(text);
    }
}
