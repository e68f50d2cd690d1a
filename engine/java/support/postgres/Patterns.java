package procport.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** LIKE, and regular expressions. These are in Java's syntax, and their dot also matches a line end. */
public final class Patterns {

    private static final Pattern REFERENCE = Pattern.compile("\\\\([1-9&\\\\])");

    private Patterns() {}

    public static Boolean like(String text, String pattern) {
        if (text == null || pattern == null) {
            return null;
        }
        return like(text.codePoints().toArray(), pattern.codePoints().toArray());
    }

    public static Boolean ilike(String text, String pattern) {
        return like(Strings.lower(text), Strings.lower(pattern));
    }

    public static Boolean notLike(String text, String pattern) {
        return text == null || pattern == null ? null : !like(text, pattern);
    }

    public static Boolean notIlike(String text, String pattern) {
        return text == null || pattern == null ? null : !ilike(text, pattern);
    }

    /** Rewrites a LIKE pattern with an ESCAPE of its own to use the backslash. */
    public static String likeEscape(String pattern, String escape) {
        if (pattern == null || escape == null) {
            return null;
        }
        if (Strings.length(escape) > 1) {
            throw new RoutineException("22025", "invalid escape string");
        }
        StringBuilder result = new StringBuilder();
        boolean escaped = false;
        for (String next : pattern.codePoints().mapToObj(Character::toString).toList()) {
            boolean escapes = !escaped && next.equals(escape);
            result.append(escapes ? "\\" : !escaped && next.equals("\\") ? "\\\\" : next);
            escaped = escapes;
        }
        return result.toString();
    }

    /** Whether the expression matches anywhere in the text. */
    public static Boolean matches(String text, String regex) {
        return text == null ? null : matcher(text, regex).find();
    }

    public static Boolean doesNotMatch(String text, String regex) {
        return text == null ? null : !matcher(text, regex).find();
    }

    /** The first group of the first match, or all of it where there is no group. */
    public static String firstMatch(String text, String regex) {
        List<String> groups = regexpMatch(text, regex);
        return groups == null ? null : groups.get(0);
    }

    public static List<String> regexpMatch(String text, String regex) {
        Matcher found = text == null ? null : matcher(text, regex);
        if (found == null || !found.find()) {
            return null;
        }
        return IntStream.rangeClosed(Math.min(1, found.groupCount()), found.groupCount())
                .mapToObj(found::group)
                .toList();
    }

    /** In the replacement, {@code \1} is a group and {@code \&} the whole match. */
    public static String regexpReplace(String text, String regex, String replacement) {
        return replaced(text, replacement, regex, 1);
    }

    public static String regexpReplaceAll(String text, String regex, String replacement) {
        return replaced(text, replacement, regex, Long.MAX_VALUE);
    }

    public static List<String> regexpSplit(String text, String regex) {
        if (text == null) {
            return null;
        }
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (MatchResult found : findAll(text, regex, Long.MAX_VALUE)) {
            if (found.start() < text.length() && found.end() > start) {
                parts.add(text.substring(start, found.start()));
                start = found.end();
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static String replaced(String text, String replacement, String regex, long limit) {
        if (text == null || replacement == null) {
            return null;
        }
        StringBuilder result = new StringBuilder();
        int start = 0;
        for (MatchResult found : findAll(text, regex, limit)) {
            result.append(text, start, found.start());
            result.append(REFERENCE
                    .matcher(replacement)
                    .replaceAll(reference -> Matcher.quoteReplacement(referenced(found, reference.group(1)))));
            start = found.end();
        }
        return result.append(text.substring(start)).toString();
    }

    private static String referenced(MatchResult found, String reference) {
        if (reference.equals("\\")) {
            return reference;
        }
        int group = reference.equals("&") ? 0 : Integer.parseInt(reference);
        return group > found.groupCount() ? "" : Objects.toString(found.group(group), "");
    }

    /** After an empty match Java steps on by one char, which may be half of a character. */
    private static List<MatchResult> findAll(String text, String regex, long limit) {
        return matcher(text, regex)
                .results()
                .filter(found ->
                        found.start() == text.length() || !Character.isLowSurrogate(text.charAt(found.start())))
                .limit(limit)
                .toList();
    }

    private static Matcher matcher(String text, String regex) {
        return Pattern.compile(regex, Pattern.DOTALL).matcher(text);
    }

    private static boolean like(int[] text, int[] pattern) {
        int at = 0;
        int next = 0;
        // Where to try again, with the last % taking one character more.
        int retryAt = -1;
        int retryNext = -1;
        while (at < text.length) {
            int wanted = next < pattern.length ? pattern[next++] : -1;
            if (wanted == '%') {
                retryAt = at;
                retryNext = next;
            } else if (wanted == '\\' && next == pattern.length) {
                throw endsInEscape();
            } else if (wanted == '_' || text[at] == (wanted == '\\' ? pattern[next++] : wanted)) {
                at++;
            } else if (retryAt < 0) {
                return false;
            } else {
                at = ++retryAt;
                next = retryNext;
            }
        }
        // The server looks past the wildcards that follow a % even where the text has run out.
        if (retryNext >= 0
                && rest(pattern, retryNext).matches("[%_]*\\\\")
                && !rest(pattern, next).contains("_")) {
            throw endsInEscape();
        }
        return rest(pattern, next).matches("%*");
    }

    private static String rest(int[] pattern, int from) {
        return new String(pattern, from, pattern.length - from);
    }

    private static RoutineException endsInEscape() {
        return new RoutineException("22025", "LIKE pattern must not end with escape character");
    }
}
