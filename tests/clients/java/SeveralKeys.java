import org.apache.kafka.clients.admin.Admin;

import java.util.Map;

/**
 * Prints the first node's host: BOOTSTRAP AUTHORITY KEY_STORE. The store's password is "secret".
 */
public class SeveralKeys {
    public static void main(String[] args) throws Exception {
        Map<String, Object> settings =
                Map.of(
                        "bootstrap.servers", args[0],
                        "security.protocol", "SSL",
                        "ssl.truststore.type", "PEM",
                        "ssl.truststore.location", args[1],
                        "ssl.keystore.type", "PKCS12",
                        "ssl.keystore.location", args[2],
                        "ssl.keystore.password", "secret");
        try (var admin = Admin.create(settings)) {
            IO.println(admin.describeCluster().nodes().get().iterator().next().host());
        }
    }
}
