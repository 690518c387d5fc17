package muster;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The JSON that muster speaks. A library for it could clash with the application's own. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** Gives a Map, List, String, Long, Double, Boolean or null. */
    static Object parse(String text) {
        try {
            return new Json(text).value();
        } catch (IndexOutOfBoundsException | NumberFormatException _) {
            throw new MusterException("expected muster's JSON, but got: " + text);
        }
    }

    /** Writes an object of numbers, flags and text. */
    static String write(Map<String, ?> fields) {
        return fields.entrySet().stream()
                .map(field -> scalar(field.getKey()) + ":" + scalar(field.getValue()))
                .collect(joining(",", "{", "}"));
    }

    /** Fits a parsed value to a type. A record's component inSync takes the field in_sync. */
    static Object bind(Object value, Type type) {
        return switch (value) {
            case null -> null;
            case List<?> items when type instanceof ParameterizedType list ->
                    items.stream()
                            .map(item -> bind(item, list.getActualTypeArguments()[0]))
                            .toList();
            case Map<?, ?> fields when type instanceof ParameterizedType map -> {
                var bound = new LinkedHashMap<>();
                fields.forEach((name, field) ->
                        bound.put(name, bind(field, map.getActualTypeArguments()[1])));
                yield bound;
            }
            case Map<?, ?> fields when type instanceof Class<?> kind && kind.isRecord() ->
                    bindRecord(fields, kind);
            case Number number when type == int.class || type == Integer.class -> number.intValue();
            case Number number when type == Double.class -> number.doubleValue();
            case Number number when type == String.class -> number.toString();
            default -> value;
        };
    }

    private static Object bindRecord(Map<?, ?> fields, Class<?> kind) {
        RecordComponent[] components = kind.getRecordComponents();
        var types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        var values =
                Arrays.stream(components)
                        .map(each -> bind(fields.get(fieldName(each)), each.getGenericType()))
                        .toArray();
        try {
            return kind.getConstructor(types).newInstance(values);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new MusterException("the reply " + fields + " is no " + kind.getSimpleName(), e);
        }
    }

    private static String fieldName(RecordComponent component) {
        return component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }

    private static String scalar(Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        return value.toString()
                .chars()
                .mapToObj(c ->
                        c < ' ' || c > '~' || c == '"' || c == '\\'
                                ? "\\u%04x".formatted(c)
                                : Character.toString(c))
                .collect(joining("", "\"", "\""));
    }

    private Object value() {
        if (accept('{')) {
            var fields = new LinkedHashMap<Object, Object>();
            while (!accept('}')) {
                Object name = value();
                accept(':');
                fields.put(name, value());
                accept(',');
            }
            return fields;
        }
        if (accept('[')) {
            var items = new ArrayList<>();
            while (!accept(']')) {
                items.add(value());
                accept(',');
            }
            return items;
        }
        return accept('"') ? restOfString() : word();
    }

    private boolean accept(char wanted) {
        while (text.charAt(at) <= ' ') {
            at++;
        }
        boolean found = text.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private String restOfString() {
        var string = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; ) {
            string.append(c == '\\' ? escaped() : c);
        }
        return string.toString();
    }

    private char escaped() {
        char c = text.charAt(at++);
        if (c == 'u') {
            return (char) Integer.parseInt(text, at, at += 4, 16);
        }
        return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c));
    }

    private Object word() {
        int start = at;
        while (at < text.length() && text.charAt(at) > ' ' && ",]}".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        return switch (word) {
            case "null" -> null;
            case "true", "false" -> Boolean.valueOf(word);
            default ->
                    word.contains(".") || word.contains("e")
                            ? (Object) Double.valueOf(word)
                            : Long.valueOf(word);
        };
    }
}
