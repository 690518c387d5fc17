<!-- `make package-java` and `make install-java` build this. They set revision and muster.build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>muster</groupId>
    <artifactId>toolchain</artifactId>
    <version>0</version>
    <relativePath>../../conf/pom.xml</relativePath>
  </parent>
  <artifactId>muster-java</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <licenses>
    <license><name>MIT</name></license>
  </licenses>

  <modules>
    <module>muster-junit</module>
    <module>muster-spring-kafka</module>
  </modules>

  <properties>
    <junit.version>6.1.3</junit.version>
    <project.build.outputTimestamp>2000-01-01T00:00:00Z</project.build.outputTimestamp>
  </properties>

  <build>
    <directory>${muster.build}/${project.artifactId}</directory>
    <resources>
      <resource><directory>src/main/resources</directory></resource>
      <resource><directory>${muster.build}/resources/${project.artifactId}</directory></resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <failOnWarning>true</failOnWarning>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <!-- Linking each concatenation at run time would slow the first start. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <archive>
            <!-- Inflating the program would take longer than starting it. -->
            <compress>false</compress>
            <manifestEntries>
              <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- Users get a pom with no parent and no variables. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.10.2</version>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <updatePomFile>true</updatePomFile>
          <flattenMode>oss</flattenMode>
        </configuration>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals><goal>flatten</goal></goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
    </plugins>
  </build>
</project>
