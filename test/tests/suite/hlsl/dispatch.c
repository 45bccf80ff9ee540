// Runs one group of a compute shader on the first Vulkan device, and writes each buffer back to its file.
//
//   dispatch SHADER.spv ENTRY [CLASS BINDING FILE]...      class b is a uniform buffer, any other a storage buffer

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define MOST_BUFFERS 8
#define NEED(condition) \
    if (!(condition)) fprintf(stderr, "failed: %s\n", #condition), exit(1)
#define CHECK(call) NEED((call) == VK_SUCCESS)
#define INFO(type, kind, ...) &(type){.sType = VK_STRUCTURE_TYPE_##kind, __VA_ARGS__}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    NEED(file && fseek(file, 0, SEEK_END) == 0);
    *size = ftell(file);
    rewind(file);
    void *bytes = malloc(*size);
    NEED(bytes && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

int main(int argc, char **argv) {
    uint32_t count = (argc - 3) / 3, one = 1;
    NEED(argc >= 3 && count <= MOST_BUFFERS);
    VkInstance instance;
    CHECK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO), NULL, &instance));
    VkPhysicalDevice physical;
    NEED(vkEnumeratePhysicalDevices(instance, &one, &physical) >= 0 && one == 1);
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(physical, &features);
    VkDevice device;
    VkDeviceQueueCreateInfo *queues =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    CHECK(vkCreateDevice(physical,
                         INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = queues, .pEnabledFeatures = &features),
                         NULL, &device));

    VkDescriptorSetLayoutBinding bindings[MOST_BUFFERS];
    VkDescriptorBufferInfo buffers[MOST_BUFFERS];
    void *mapped[MOST_BUFFERS];
    for (uint32_t i = 0; i < count; i++) {
        char **words = argv + 3 + 3 * i;
        size_t size;
        void *bytes = read_file(words[2], &size);
        VkDescriptorType type = *words[0] == 'b' ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        bindings[i] = (VkDescriptorSetLayoutBinding){atoi(words[1]), type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        buffers[i] = (VkDescriptorBufferInfo){.range = size};
        VkBufferUsageFlags usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
        CHECK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage), NULL,
                             &buffers[i].buffer));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, buffers[i].buffer, &needs);
        // Lavapipe has one type of memory, which the host sees coherently.
        VkDeviceMemory memory;
        CHECK(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size),
                               NULL, &memory));
        CHECK(vkBindBufferMemory(device, buffers[i].buffer, memory, 0));
        CHECK(vkMapMemory(device, memory, 0, size, 0, &mapped[i]));
        memcpy(mapped[i], bytes, size);
    }

    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(device,
                                      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = count, .pBindings = bindings),
                                      NULL, &set_layout));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST_BUFFERS},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST_BUFFERS}};
    VkDescriptorPool pool;
    CHECK(vkCreateDescriptorPool(device,
                                 INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                      .poolSizeCount = 2, .pPoolSizes = sizes),
                                 NULL, &pool));
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device,
                                   INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                                        .descriptorSetCount = 1, .pSetLayouts = &set_layout),
                                   &set));
    for (uint32_t i = 0; i < count; i++) {
        VkWriteDescriptorSet *write =
            INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = bindings[i].binding,
                 .descriptorCount = 1, .descriptorType = bindings[i].descriptorType, .pBufferInfo = &buffers[i]);
        vkUpdateDescriptorSets(device, 1, write, 0, NULL);
    }

    size_t code_size;
    uint32_t *code = read_file(argv[1], &code_size);
    VkShaderModule shader;
    CHECK(vkCreateShaderModule(
        device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = code_size, .pCode = code), NULL,
        &shader));
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(
        device,
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout),
        NULL, &layout));
    VkPipelineShaderStageCreateInfo *stage =
        INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
             .module = shader, .pName = argv[2]);
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(
        device, VK_NULL_HANDLE, 1,
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout), NULL,
        &pipeline));

    VkCommandPool command_pool;
    CHECK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &command_pool));
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device,
                                   INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = command_pool, .commandBufferCount = 1),
                                   &commands));
    CHECK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
                        VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));

    for (uint32_t i = 0; i < count; i++) {
        FILE *file = fopen(argv[5 + 3 * i], "wb");
        NEED(file && fwrite(mapped[i], 1, buffers[i].range, file) == buffers[i].range && fclose(file) == 0);
    }
}
