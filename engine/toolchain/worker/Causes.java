package procport;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

final class Causes {
    private static final int LONGEST_CHAIN = 50;

    private Causes() {}

    /** The failure and its causes, outermost first. */
    static List<Throwable> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(LONGEST_CHAIN)
                .toList();
    }

    static Throwable root(Throwable failure) {
        List<Throwable> causes = of(failure);
        return causes.get(causes.size() - 1);
    }
}
