<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>muster</groupId>
    <artifactId>muster-java</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>muster-spring-kafka</artifactId>
  <description>Runs Spring's @EmbeddedKafka tests on muster</description>

  <properties>
    <module.name>muster.spring</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>muster</groupId>
      <artifactId>muster-junit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.kafka</groupId>
      <artifactId>spring-kafka-test</artifactId>
      <version>${spring-kafka.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>org.apache.kafka</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
