package procport.support;

import java.text.Normalizer;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * How MySQL compares text. The weights follow the server for ASCII, the usual accented Latin letters, Russian and
 * Chinese; rarer letters and symbols sort by code point.
 */
public enum Collation {
    /** utf8mb4_0900_ai_ci: letter case, accents and width do not count, but trailing spaces do. */
    AI_CI(false),
    /** utf8mb4_unicode_ci: much the same, but trailing spaces do not count. */
    UNICODE_CI(true),
    /** utf8mb4_general_ci: letter case, accents and trailing spaces do not count. */
    GENERAL_CI(true),
    /** utf8mb4_bin: everything counts but trailing spaces. */
    BIN(true),
    /** utf8mb4_0900_bin: everything counts. */
    EXACT(false);

    private static final String SIGNS =
            "\t\n\013\f\r _-–—,、;:!¡?¿.。·'‘’\"“”«»()[]{}《》「」『』【】§¶@*/\\&#%`^°©®+±÷×<=>¬|¦~¤¢$£¥€";
    private static final String UNICODE_CI_SIGNS =
            "\t\n\013\f\r `^_-–—,、;:!¡?¿.。·'‘’\"“”«»()[]{}《》「」『』【】§¶©®@*/\\&#%°+±÷×<=>¬|¦~¤¢$£¥€";
    private static final Map<Character, String> LIGATURES = Map.of('ß', "ss", 'œ', "oe", 'ς', "σ");
    private static final Map<Character, String> PLAIN_IN_AI_CI =
            Map.of('æ', "ae", 'ø', "o", 'đ', "d", 'ð', "d", 'ł', "l", 'ħ', "h");

    /** Letters and digits sort after every other sign. */
    private static final int LETTERS = 0x200000;

    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    private final boolean ignoresTrailingSpaces;

    Collation(boolean ignoresTrailingSpaces) {
        this.ignoresTrailingSpaces = ignoresTrailingSpaces;
    }

    /** A text that asks to be compared by a collation other than the usual one. */
    record Collated(String text, Collation collation) {}

    public static Object unicodeCi(Object value) {
        return UNICODE_CI.mark(value);
    }

    public static Object generalCi(Object value) {
        return GENERAL_CI.mark(value);
    }

    public static Object caseSensitive(Object value) {
        return BIN.mark(value);
    }

    public static Object exactly(Object value) {
        return EXACT.mark(value);
    }

    int compare(String a, String b) {
        int[] left = weights(a);
        int[] right = weights(b);
        int end = ignoresTrailingSpaces ? weights(" ")[0] : -1;
        for (int at = 0; at < Math.max(left.length, right.length); at++) {
            int order = Integer.compare(at < left.length ? left[at] : end, at < right.length ? right[at] : end);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    int[] weights(String text) {
        IntStream characters = text.codePoints();
        return switch (this) {
            case BIN, EXACT -> characters.toArray();
            case GENERAL_CI -> characters.map(Collation::generalWeight).toArray();
            case AI_CI, UNICODE_CI ->
                characters.flatMap(this::baseLetters).map(this::unicodeWeight).toArray();
        };
    }

    private Object mark(Object value) {
        return value instanceof String text ? new Collated(text, this) : value;
    }

    private static int generalWeight(int character) {
        if (character > Character.MAX_VALUE) {
            return REPLACEMENT_CHARACTER;
        }
        int upper = character == 'ß' ? 'S' : Character.toUpperCase(character);
        boolean losesAccent = upper < 0x2000 && upper != 'Й' && Character.isUpperCase(upper);
        return losesAccent
                ? Normalizer.normalize(Character.toString(upper), Normalizer.Form.NFD)
                        .charAt(0)
                : upper;
    }

    private IntStream baseLetters(int character) {
        if (this == UNICODE_CI && character > Character.MAX_VALUE) {
            return IntStream.of(REPLACEMENT_CHARACTER);
        }
        if (Character.toLowerCase(character) == 'й') {
            return IntStream.of('й');
        }
        return Normalizer.normalize(Character.toString(character), Normalizer.Form.NFKD)
                .codePoints()
                .filter(part -> !isIgnored(part))
                .map(Character::toLowerCase)
                .flatMap(this::spelledOut);
    }

    private IntStream spelledOut(int letter) {
        Character key = letter > Character.MAX_VALUE ? ' ' : (char) letter;
        String spelling = LIGATURES.getOrDefault(key, this == AI_CI ? PLAIN_IN_AI_CI.get(key) : null);
        return spelling == null ? IntStream.of(letter) : spelling.chars();
    }

    private static boolean isIgnored(int character) {
        int type = Character.getType(character);
        boolean isAccent = type == Character.NON_SPACING_MARK && (character < 0x0700 || character >= 0x1DC0);
        return isAccent || type == Character.FORMAT || (type == Character.CONTROL && SIGNS.indexOf(character) < 0);
    }

    /** Leaves room after each letter for those that only the older collation tells apart from it. */
    private static int letterWeight(int letter) {
        return LETTERS + 3 * letter;
    }

    private int unicodeWeight(int character) {
        if (Character.isDigit(character)) {
            return letterWeight('0' + Character.digit(character, 10));
        }
        if (character <= Character.MAX_VALUE && PLAIN_IN_AI_CI.containsKey((char) character)) {
            return letterWeight(PLAIN_IN_AI_CI.get((char) character).charAt(0)) + (character == 'ð' ? 2 : 1);
        }
        if (Character.isLetter(character) || character == REPLACEMENT_CHARACTER) {
            boolean isKatakana = character >= 'ァ' && character <= 'ヶ';
            return letterWeight(isKatakana ? character - 'ァ' + 'ぁ' : character);
        }
        String signs = this == AI_CI ? SIGNS : UNICODE_CI_SIGNS;
        return signs.indexOf(character) >= 0 ? signs.indexOf(character) : signs.length() + character;
    }
}
