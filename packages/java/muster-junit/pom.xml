<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>muster</groupId>
    <artifactId>muster-java</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>muster-junit</artifactId>
  <description>A Kafka-compatible broker for each JUnit test or class</description>

  <properties>
    <module.name>muster</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>${junit.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
