package procport;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.mapper.ClassPathMapperScanner;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.ClassPathBeanDefinitionScanner;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;

/** A compiled project, running in Spring with the default settings of MyBatis or MyBatis-Plus. */
final class Application implements AutoCloseable {
    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    // No pool: a case's connection is new, or the spare, which the server has reset.
    private final DriverManagerDataSource dataSource = new DriverManagerDataSource() {
        @Override
        public Connection getConnection() throws SQLException {
            return lent != null ? lent : session != null ? session.borrow() : Connections.open(connection);
        }
    };
    private final SpareConnection spare = new SpareConnection();
    private JsonNode connection;
    private Connection lent;
    private Session session;
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private final URLClassLoader loader;
    private Throwable startFailure;

    Application(Path classes, String[] packages, JsonNode connection, boolean hasPlus) throws IOException {
        loader = ProjectCompiler.loaderOf(classes);
        Thread.currentThread().setContextClassLoader(loader);
        this.connection = connection;
        try {
            start(packages, hasPlus);
        } catch (RuntimeException | LinkageError failure) {
            startFailure = failure;
        }
    }

    private void start(String[] packages, boolean hasPlus) {
        context.setClassLoader(loader);
        context.register(Transactions.class);
        context.registerBean("dataSource", DriverManagerDataSource.class, () -> dataSource);
        context.registerBean(DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(dataSource));
        if (hasPlus) {
            Plus.register(context, dataSource);
        } else {
            context.registerBean("sqlSessionFactory", SqlSessionFactoryBean.class, () -> {
                SqlSessionFactoryBean factory = new SqlSessionFactoryBean();
                factory.setDataSource(dataSource);
                factory.setObjectWrapperFactory(new ValuesOnly());
                return factory;
            });
        }
        ClassPathMapperScanner mappers = new ClassPathMapperScanner(context, context.getEnvironment());
        mappers.setAnnotationClass(Mapper.class);
        mappers.setSqlSessionFactoryBeanName("sqlSessionFactory");
        mappers.registerFilters();
        mappers.scan(packages);
        ClassPathBeanDefinitionScanner components = new ClassPathBeanDefinitionScanner(context);
        components.addExcludeFilter(new AnnotationTypeFilter(SpringBootConfiguration.class));
        components.scan(packages);
        context.refresh();
    }

    /** No transaction is opened here, so a method that forgets its own behaves as it would for a real caller. */
    Map<String, Object> call(JsonNode request) throws SQLException {
        connection = request.get("connection");
        Watch watch = new Watch();
        boolean isWatched = request.path("watch").asBoolean();
        boolean reuses = request.path("reuse").asBoolean();
        Session.Source source = isFirst -> {
            Connection opened = reuses && isFirst ? spare.open(connection) : Connections.open(connection);
            return isWatched ? watch.over(opened) : opened;
        };
        try (Session opened = new Session(source, connection.path("statement_seconds").asInt())) {
            session = opened;
            Map<String, Object> reply = new HashMap<>();
            for (JsonNode call : request.get("calls")) {
                if (reply.containsKey("exception") || reply.containsKey("unfit")) {
                    break;
                }
                session.startCall();
                reply = new HashMap<>(invoke(call));
                reply.put("seconds", session.seconds());
                reply.put("round_trips", session.roundTrips());
                reply.put("method", call.get("method"));
                session.endCall();
            }
            reply.put("failures", watch.failures());
            List<String> answers = new ArrayList<>();
            request.get("questions").forEach(sql -> answers.add(session.ask(sql.asText())));
            reply.put("answers", answers);
            return reply;
        } finally {
            session = null;
        }
    }

    /** Every connection that the project asks for during the call is this one. */
    Map<String, Object> callOn(Connection only, JsonNode request) {
        return lending(only, () -> invoke(request));
    }

    <T> T lending(Connection only, Supplier<T> work) {
        lent = only;
        try {
            return work.get();
        } finally {
            lent = null;
        }
    }

    Application started() {
        if (startFailure != null) {
            throw new IllegalStateException("Spring did not start", startFailure);
        }
        return this;
    }

    List<?> beans(Class<?> type) {
        return List.copyOf(context.getBeansOfType(type).values());
    }

    Object bean(Class<?> type) {
        return context.getBean(type);
    }

    Class<?> find(String name) throws ClassNotFoundException {
        return loader.loadClass(name);
    }

    private Map<String, Object> invoke(JsonNode request) {
        if (startFailure != null) {
            return Map.of("exception", "Spring did not start: " + Causes.root(startFailure));
        }
        try {
            Class<?> type = loader.loadClass(request.get("class").asText());
            JsonNode arguments = request.get("arguments");
            Method method = methodOf(type, request.get("method").asText(), arguments.size());
            Object[] values = new Object[arguments.size()];
            for (int at = 0; at < values.length; at++) {
                try {
                    values[at] = Arguments.convert(arguments.get(at), method.getGenericParameterTypes()[at]);
                } catch (Arguments.Unfit unfit) {
                    return Map.of("unfit", unfit.getMessage(), "argument", at, "component", unfit.component);
                }
            }
            return Map.of("value", Values.describe(method.invoke(context.getBean(type), values)));
        } catch (InvocationTargetException thrown) {
            return Failures.describe(thrown.getCause());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unbound) {
            return Map.of("exception", unbound.toString());
        }
    }

    private static Method methodOf(Class<?> type, String name, int count) throws NoSuchMethodException {
        List<Method> methods = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(name) && method.getParameterCount() == count)
                .filter(method -> !method.isBridge() && method.getDeclaringClass() != Object.class)
                .toList();
        if (methods.size() != 1) {
            throw new NoSuchMethodException("%s has %d public methods %s with %d parameters"
                    .formatted(type.getSimpleName(), methods.size(), name, count));
        }
        return methods.get(0);
    }

    @Override
    public void close() throws IOException {
        spare.close();
        context.close();
        Thread.currentThread().setContextClassLoader(Worker.class.getClassLoader());
        loader.close();
    }
}
