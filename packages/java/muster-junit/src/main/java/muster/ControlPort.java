package muster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Map;

/** Makes HTTP calls. HttpClient would first load a TLS stack, which takes many times as long. */
record ControlPort(String url, String token) {
    static String path(Object... segments) {
        return Arrays.stream(segments).map(ControlPort::encode).collect(joining("/", "/v1/", ""));
    }

    /** Gives the reply's JSON, or its text if it is not JSON. */
    Object call(String method, String path, Map<String, ?> parameters) {
        try {
            HttpURLConnection connection = send(method, path, parameters);
            int status = connection.getResponseCode();
            Object reply =
                    read(
                            connection,
                            status < 400
                                    ? connection.getInputStream()
                                    : connection.getErrorStream());
            if (status >= 400) {
                Object reason = reply instanceof Map<?, ?> fields ? fields.get("error") : reply;
                throw new MusterException(String.valueOf(reason), status);
            }
            return reply;
        } catch (IOException e) {
            throw new MusterException("muster does not answer at " + url, e);
        }
    }

    private HttpURLConnection send(String method, String path, Map<String, ?> parameters)
            throws IOException {
        boolean hasBody = method.equals("POST");
        var address = URI.create(url + path + (hasBody ? "" : query(parameters)));
        var connection = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(method);
        connection.setRequestProperty("Connection", "close");
        if (token != null) {
            connection.setRequestProperty("Authorization", "Bearer " + token);
        }
        if (hasBody) {
            byte[] body = Json.write(parameters).getBytes(UTF_8);
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            connection.setFixedLengthStreamingMode(body.length); // Or it may be sent twice.
            try (OutputStream output = connection.getOutputStream()) {
                output.write(body);
            }
        }
        return connection;
    }

    private static Object read(HttpURLConnection connection, InputStream body) throws IOException {
        try (body) {
            String text = body == null ? "" : new String(body.readAllBytes(), UTF_8);
            return !text.isEmpty() && connection.getContentType().contains("json")
                    ? Json.parse(text)
                    : text;
        }
    }

    private static String query(Map<String, ?> parameters) {
        if (parameters.isEmpty()) {
            return "";
        }
        return parameters.entrySet().stream()
                .map(each -> encode(each.getKey()) + "=" + encode(each.getValue()))
                .collect(joining("&", "?", ""));
    }

    private static String encode(Object text) {
        return URLEncoder.encode(text.toString(), UTF_8).replace("+", "%20");
    }
}
